signalbox_library(watch USES signalbox_run PRIVATE signalbox_collect absl::flat_hash_set)
