signalbox_library(strategy USES signalbox_predict absl::btree absl::flat_hash_set
    PCH <absl/container/btree_map.h> <absl/container/btree_set.h> <absl/container/flat_hash_map.h>
        <absl/container/flat_hash_set.h>)
# LEMON's headers use parts of std::allocator that C++20 removed.
find_library(LEMON_LIBRARY NAMES liblemon.a lemon REQUIRED)
target_link_libraries(signalbox_strategy PRIVATE ${LEMON_LIBRARY})
set_source_files_properties(gpu/pairing.cpp PROPERTIES
    COMPILE_OPTIONS "-std=c++17;-Wno-maybe-uninitialized" SKIP_PRECOMPILE_HEADERS ON)
