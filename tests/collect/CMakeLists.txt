signalbox_tests(collect USES signalbox_ui signalbox_formats NEEDS signalbox)
