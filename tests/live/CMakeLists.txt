find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)

signalbox_tests(live USES signalbox_live signalbox_export SQLiteCpp NEEDS signalbox signalbox-agent)
target_sources(test_live PRIVATE ../watch/fake_queue.cpp)
