# Each source file is a program, build/bin/bench_NAME.
find_package(benchmark REQUIRED)

add_library(signalbox_fake_queue STATIC ../watch/fake_queue.cpp)
target_link_libraries(signalbox_fake_queue PUBLIC signalbox_test_support)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(bench_${name} ${source})
    target_link_libraries(bench_${name} PRIVATE signalbox_ui signalbox_fake_queue benchmark::benchmark)
endforeach()

find_library(SIMGRID simgrid REQUIRED)
add_executable(simgrid_round_robin peers/simgrid_round_robin.cpp)
target_link_libraries(simgrid_round_robin PRIVATE ${SIMGRID})

target_sources(bench_pictures PRIVATE ../ui/console.cpp)
add_dependencies(bench_pictures signalbox signalbox-agent)

target_sources(bench_pilots PRIVATE ../remote/cluster.cpp)
add_dependencies(bench_pilots signalbox signalbox-agent)
add_dependencies(bench_window signalbox-agent)
