find_package(simdjson REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

signalbox_library(formats USES signalbox_model PRIVATE absl::flat_hash_map absl::flat_hash_set simdjson::simdjson yaml-cpp ZLIB::ZLIB)
