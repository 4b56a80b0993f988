signalbox_tests(app NEEDS signalbox)
