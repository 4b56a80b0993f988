# A project of its own, since it needs clang. It compiles the parsers with sanitizers and coverage, and takes the rest of
# the core from the ordinary build, which saves building it all twice.
cmake_minimum_required(VERSION 3.25)
project(SignalboxFuzz LANGUAGES C CXX)

get_filename_component(root ${PROJECT_SOURCE_DIR}/../../.. ABSOLUTE)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
foreach(package absl fmt simdjson yaml-cpp ZLIB zstd SQLite3 SQLiteCpp)
    find_package(${package} REQUIRED)
endforeach()
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Qt6 REQUIRED COMPONENTS Core Network)

file(GLOB_RECURSE formats CONFIGURE_DEPENDS ${root}/core/formats/*.cpp)
file(GLOB others CONFIGURE_DEPENDS ${root}/tests/fuzz/*targets.cpp ${root}/core/store/*_codec.cpp)
list(APPEND others ${root}/core/model/quantities.cpp ${root}/core/agent/protocol.cpp ${root}/core/agent/journal.cpp
    ${root}/core/backends/scripts/command_template.cpp ${root}/core/predict/models_text.cpp ${root}/core/store/archive.cpp
    ${root}/core/live/control/control_protocol.cpp)
set(replies agent/container agent/swap agent/system_text
    backends/scripts/exits backends/slurm/replies backends/slurm/job_end backends/globus/calls
    backends/globus/submission_log backends/trainer/message_lines watch/slurm/accounting watch/slurm/array_range
    watch/slurm/dependencies watch/slurm/job_ledger watch/slurm/queue_entries watch/slurm/queue_listing watch/slurm/slurm_job
    strategy/rule/rank_faults strategy/rule/rank_rule)
list(TRANSFORM replies REPLACE ".+" "${root}/core/\\0.cpp")
list(APPEND others ${replies})
file(GLOB libraries ${root}/build/core/*/libsignalbox_*.a)

add_executable(fuzz main.cpp ${formats} ${others})
set_target_properties(fuzz PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
set_source_files_properties(main.cpp ${others} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(fuzz PRIVATE ${root} ${root}/build/core/backends/embedded)
target_compile_definitions(fuzz PRIVATE QT_NO_KEYWORDS _GLIBCXX_ASSERTIONS)
target_compile_options(fuzz PRIVATE -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
# The ordinary build's batches hold the parsers too. The linker keeps the first definition, which is the instrumented one.
target_link_options(fuzz PRIVATE -fsanitize=fuzzer,address,undefined LINKER:--allow-multiple-definition)
target_link_libraries(fuzz PRIVATE "$<LINK_GROUP:RESCAN,${libraries}>" absl::flat_hash_map absl::flat_hash_set absl::strings absl::time fmt::fmt
    simdjson::simdjson yaml-cpp ZLIB::ZLIB zstd::libzstd_shared SQLiteCpp SQLite::SQLite3 Eigen3::Eigen Qt6::Core Qt6::Network
    muparser xgboost gomp)
