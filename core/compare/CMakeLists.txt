signalbox_library(compare USES signalbox_run PRIVATE Threads::Threads)
