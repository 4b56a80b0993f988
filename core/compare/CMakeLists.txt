find_package(Boost REQUIRED CONFIG)
signalbox_library(compare USES signalbox_run PRIVATE Boost::headers Threads::Threads)
# Boost.Math's start-up code for long double throws under Valgrind, which has only doubles.
target_compile_definitions(signalbox_compare PRIVATE BOOST_MATH_PROMOTE_DOUBLE_POLICY=false)
