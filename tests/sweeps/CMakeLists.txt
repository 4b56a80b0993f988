find_package(ZLIB REQUIRED)

signalbox_tests(sweeps USES signalbox_live ZLIB::ZLIB NEEDS signalbox signalbox-agent)
target_sources(test_sweeps PRIVATE ../formats/loading.cpp ../remote/cluster.cpp)
