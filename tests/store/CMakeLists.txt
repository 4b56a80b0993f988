find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)

signalbox_tests(store USES signalbox_store SQLiteCpp)
