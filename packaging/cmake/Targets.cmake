# How a folder becomes a library and a folder of tests becomes CTest entries.

# Adds those of the named folders that have a build file.
function(signalbox_add_folders)
    file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
    foreach(folder IN LISTS ARGN)
        if("${folder}/CMakeLists.txt" IN_LIST lists)
            add_subdirectory(${folder})
        endif()
    endforeach()
endfunction()

# Warnings, include path and precompiled headers of any target made of the product's source.
#   COLD   the target is not on a hot path, so SIGNALBOX_QUICK may leave it unoptimised
#   PCH    third-party headers to precompile, beside the standard ones
function(signalbox_configure target)
    cmake_parse_arguments(arg "COLD" "" "PCH" ${ARGN})
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    # C++20 designated initialisers leave members at their defaults on purpose.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wno-missing-field-initializers
        $<$<BOOL:${SIGNALBOX_WERROR}>:-Werror>)
    if(arg_COLD AND SIGNALBOX_QUICK)
        target_compile_options(${target} PRIVATE -O0)
    endif()
    target_precompile_headers(${target} PRIVATE
        <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory> <optional> <ranges> <span> <string>
        <variant> <vector> <absl/container/inlined_vector.h> <fmt/format.h> ${arg_PCH})
endfunction()

# Builds every source under the current folder as the static library signalbox_NAME.
#   USES      libraries whose headers this one's headers include
#   PRIVATE   libraries used only inside
function(signalbox_library name)
    cmake_parse_arguments(arg "COLD" "" "USES;PRIVATE;PCH" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    add_library(signalbox_${name} STATIC ${sources})
    target_link_libraries(signalbox_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
    if(arg_COLD)
        set(cold COLD)
    endif()
    signalbox_configure(signalbox_${name} ${cold} PCH ${arg_PCH})
endfunction()

# Builds the current folder as the program test_NAME, with one CTest entry, NAME/SUITE, for each SUITE_test.cpp.
#   USES    libraries under test
#   NEEDS   programs that the tests start
function(signalbox_tests name)
    cmake_parse_arguments(arg "" "" "USES;NEEDS;PCH" ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
    add_executable(test_${name} ${sources} ${PROJECT_SOURCE_DIR}/tests/support/main.cpp)
    set_target_properties(test_${name} PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_link_libraries(test_${name} PRIVATE signalbox_test_support ${arg_USES})
    target_compile_options(test_${name} PRIVATE -O0 -Wall -Wextra -Wno-missing-field-initializers)
    target_precompile_headers(test_${name} PRIVATE
        <QTest> <filesystem> <ranges> <absl/container/inlined_vector.h> <fmt/format.h> ${arg_PCH})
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
