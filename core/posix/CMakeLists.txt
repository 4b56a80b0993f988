signalbox_library(posix)
