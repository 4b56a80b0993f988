find_package(rapidcheck REQUIRED)
signalbox_tests(engine USES signalbox_test_scenarios rapidcheck
    PCH <absl/container/btree_map.h> <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h>)
