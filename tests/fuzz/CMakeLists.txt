find_package(zstd REQUIRED)

signalbox_tests(fuzz USES signalbox_live signalbox_watch signalbox_export zstd::libzstd_shared)
