signalbox_library(analysis USES signalbox_model absl::flat_hash_map)
