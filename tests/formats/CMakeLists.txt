find_package(ZLIB REQUIRED)

signalbox_tests(formats USES signalbox_formats ZLIB::ZLIB)
