signalbox_library(predict USES signalbox_model absl::flat_hash_map PCH <absl/container/flat_hash_map.h>)
