find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)

signalbox_tests(run USES signalbox_live signalbox_export SQLiteCpp)
