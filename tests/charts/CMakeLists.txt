signalbox_tests(charts USES signalbox_ui)
