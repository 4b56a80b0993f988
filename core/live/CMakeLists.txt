signalbox_library(live USES signalbox_watch PRIVATE Threads::Threads)
