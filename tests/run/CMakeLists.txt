signalbox_tests(run USES signalbox_run)
