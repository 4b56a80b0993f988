find_package(Eigen3 REQUIRED NO_MODULE)
find_package(simdjson REQUIRED)
# Its CMake package insists on the xgboost program, which is not needed.
find_library(XGBOOST_LIBRARY xgboost REQUIRED)
# XGBoost's threads are those of GCC's OpenMP library, whichever compiler builds Signalbox.
signalbox_library(predict USES signalbox_model absl::flat_hash_map PRIVATE Eigen3::Eigen simdjson::simdjson
    ${XGBOOST_LIBRARY} gomp)
# Vector instructions would make a fit, and so a simulation's result, depend on the processor.
target_compile_definitions(signalbox_predict PRIVATE EIGEN_DONT_VECTORIZE)
