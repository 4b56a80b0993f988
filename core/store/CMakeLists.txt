find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(zstd REQUIRED)

signalbox_library(store USES signalbox_analysis PRIVATE signalbox_formats SQLiteCpp SQLite::SQLite3 zstd::libzstd_shared Threads::Threads)
