signalbox_library(strategy USES signalbox_predict absl::btree absl::flat_hash_set
    PCH <absl/container/btree_map.h> <absl/container/btree_set.h> <absl/container/flat_hash_map.h>
        <absl/container/flat_hash_set.h>)
