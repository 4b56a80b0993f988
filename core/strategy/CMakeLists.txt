find_package(Boost REQUIRED CONFIG)
find_package(muparser REQUIRED)
signalbox_library(strategy USES signalbox_predict absl::btree absl::flat_hash_set absl::strings
    PRIVATE Boost::headers muparser::muparser)
# LEMON's headers use parts of std::allocator that C++20 removed.
find_library(LEMON_LIBRARY NAMES liblemon.a lemon REQUIRED)
target_link_libraries(signalbox_strategy PRIVATE ${LEMON_LIBRARY})
set_source_files_properties(gpu/pairing.cpp PROPERTIES COMPILE_OPTIONS "-std=c++17;-Wno-maybe-uninitialized")
