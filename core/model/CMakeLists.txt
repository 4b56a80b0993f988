signalbox_library(model USES absl::inlined_vector absl::time fmt::fmt)
