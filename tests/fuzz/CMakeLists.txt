find_package(zstd REQUIRED)

signalbox_tests(fuzz USES signalbox_run zstd::libzstd_shared)
