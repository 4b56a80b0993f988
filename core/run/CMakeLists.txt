signalbox_library(run USES signalbox_store PRIVATE Threads::Threads)
