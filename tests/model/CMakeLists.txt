signalbox_tests(model USES signalbox_model)
