signalbox_library(live USES signalbox_run PRIVATE Threads::Threads)
