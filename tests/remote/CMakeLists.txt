signalbox_tests(remote USES signalbox_collect signalbox_watch signalbox_live signalbox_export NEEDS signalbox signalbox-agent)
target_sources(test_remote PRIVATE ../backends/rig.cpp)
