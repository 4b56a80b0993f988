signalbox_library(model USES absl::inlined_vector fmt::fmt)
