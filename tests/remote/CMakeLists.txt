signalbox_tests(remote USES signalbox_run NEEDS signalbox signalbox-agent)
target_sources(test_remote PRIVATE ../backends/rig.cpp)
