add_library(signalbox_test_support STATIC support/suite.cpp support/files.cpp support/processes.cpp support/sshd.cpp)
target_link_libraries(signalbox_test_support PUBLIC signalbox_model Qt6::Test Qt6::Network)
target_compile_options(signalbox_test_support PRIVATE -O0)
signalbox_batch_sources(signalbox_test_support)
set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS
    "SIGNALBOX_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";SIGNALBOX_PROGRAM_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\"")

add_library(signalbox_test_scenarios STATIC support/scenarios.cpp)
target_link_libraries(signalbox_test_scenarios PUBLIC signalbox_forecast)
target_compile_options(signalbox_test_scenarios PRIVATE -O1)

file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    if(SIGNALBOX_BENCHMARKS OR NOT folder STREQUAL "benchmarks")
        add_subdirectory(${folder})
    endif()
endforeach()
