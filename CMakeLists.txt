cmake_minimum_required(VERSION 3.25)
project(Signalbox VERSION 0.1.0 DESCRIPTION "A scheduler console that simulates, runs and forecasts" LANGUAGES C CXX)

option(SIGNALBOX_TESTS "Build the tests" ON)
option(SIGNALBOX_BENCHMARKS "Build the benchmarks" OFF)
option(SIGNALBOX_WERROR "Treat compiler warnings in the source as errors" OFF)
set(SIGNALBOX_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

include(packaging/cmake/Toolchain.cmake)
include(packaging/cmake/Targets.cmake)

add_subdirectory(core)
add_subdirectory(ui)
add_subdirectory(app)
include(packaging/cmake/Install.cmake)

if(SIGNALBOX_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
