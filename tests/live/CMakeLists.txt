signalbox_tests(live USES signalbox_run NEEDS signalbox signalbox-agent)
