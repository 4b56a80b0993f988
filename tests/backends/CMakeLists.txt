signalbox_tests(backends USES signalbox_backends NEEDS signalbox-agent)
