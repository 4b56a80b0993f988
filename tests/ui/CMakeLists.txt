signalbox_tests(ui USES signalbox_ui NEEDS signalbox)
