signalbox_library(forecast USES signalbox_simulate
    PCH <absl/container/btree_map.h> <absl/container/btree_set.h> <absl/container/flat_hash_map.h>
        <absl/container/flat_hash_set.h>)
