signalbox_tests(ui USES signalbox_ui NEEDS signalbox signalbox-agent)
target_sources(test_ui PRIVATE ../remote/cluster.cpp ../watch/fake_queue.cpp)
