find_package(Eigen3 REQUIRED NO_MODULE)
signalbox_library(predict USES signalbox_model absl::flat_hash_map PRIVATE Eigen3::Eigen)
# Vector instructions would make a fit, and so a simulation's result, depend on the processor.
target_compile_definitions(signalbox_predict PRIVATE EIGEN_DONT_VECTORIZE)
