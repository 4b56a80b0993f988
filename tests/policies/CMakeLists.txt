signalbox_tests(policies USES signalbox_test_scenarios signalbox_formats
    PCH <absl/container/btree_map.h> <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h>)
