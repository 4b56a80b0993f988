find_package(RapidJSON REQUIRED)
signalbox_library(export USES signalbox_compare signalbox_live)
