find_package(Boost REQUIRED CONFIG)
signalbox_library(compare USES signalbox_run PRIVATE Boost::headers Threads::Threads)
