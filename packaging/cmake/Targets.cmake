# How a folder becomes a library and a folder of tests becomes CTest entries.

# Compiles a target's sources in batches, each as one unit, since most of a file's cost is its headers. Names private to
# a file must therefore be unique within its target. A batch ends with a folder where it can, so that a new file changes
# few batches.
function(signalbox_batch_sources target)
    set(enough 10)
    set(most 18)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    set(size 0)
    foreach(source IN LISTS sources)
        get_filename_component(folder ${source} DIRECTORY)
        if(size EQUAL 0 OR size EQUAL most OR (size GREATER_EQUAL enough AND NOT folder STREQUAL last_folder))
            get_filename_component(name "${folder}" NAME)
            get_filename_component(first ${source} NAME_WE)
            set(size 0)
        endif()
        math(EXPR size "${size} + 1")
        set(last_folder ${folder})
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name}_${first})
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # GCC takes an included source for a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# Warnings, include path and precompiled headers of any target made of the product's source.
#   PCH    third-party headers to precompile, beside the standard ones
function(signalbox_configure target)
    cmake_parse_arguments(arg "" "" "PCH" ${ARGN})
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    # C++20 designated initialisers leave members at their defaults on purpose.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wno-missing-field-initializers
        $<$<BOOL:${SIGNALBOX_WERROR}>:-Werror>)
    if(arg_PCH)
        target_precompile_headers(${target} PRIVATE
            <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory> <optional> <ranges> <span> <string>
            <variant> <vector> <absl/container/inlined_vector.h> <fmt/format.h> ${arg_PCH})
    endif()
    signalbox_batch_sources(${target})
endfunction()

# Builds every source under the current folder as the static library signalbox_NAME.
#   USES      libraries whose headers this one's headers include
#   PRIVATE   libraries used only inside
function(signalbox_library name)
    cmake_parse_arguments(arg "" "" "USES;PRIVATE;PCH" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    add_library(signalbox_${name} STATIC ${sources})
    target_link_libraries(signalbox_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
    signalbox_configure(signalbox_${name} PCH ${arg_PCH})
endfunction()

# Lets the program optimise across these libraries as it links. Their objects hold machine code too, which the tests
# link as it is, since optimising again for each test program would take minutes.
function(signalbox_optimise_together program)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT SIGNALBOX_SANITIZE)
        foreach(name IN LISTS ARGN)
            target_compile_options(signalbox_${name} PRIVATE -O3 -flto -ffat-lto-objects)
        endforeach()
        set_target_properties(${program} PROPERTIES OPTIMISED_TOGETHER ON)
        target_link_options(${program} PRIVATE -flto=auto)
    endif()
endfunction()

# Builds the current folder as the program test_NAME, with one CTest entry, NAME/SUITE, for each SUITE_test.cpp.
#   USES    libraries under test
#   NEEDS   programs that the tests start
function(signalbox_tests name)
    cmake_parse_arguments(arg "" "" "USES;NEEDS" ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
    add_executable(test_${name} ${sources})
    set_target_properties(test_${name} PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    signalbox_batch_sources(test_${name})
    target_sources(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/main.cpp)
    target_link_libraries(test_${name} PRIVATE signalbox_test_support ${arg_USES})
    target_compile_options(test_${name} PRIVATE -O0 -Wall -Wextra -Wno-missing-field-initializers)
    if(arg_NEEDS)
        add_dependencies(test_${name} ${arg_NEEDS})
    endif()
    list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
    foreach(source IN LISTS sources)
        get_filename_component(suite ${source} NAME_WE)
        string(REGEX REPLACE "_test$" "" suite ${suite})
        add_test(NAME ${name}/${suite} COMMAND test_${name} ${suite})
        set_tests_properties(${name}/${suite} PROPERTIES TIMEOUT 600)
    endforeach()
endfunction()
