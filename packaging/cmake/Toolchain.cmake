# Language level, compiler options and the libraries that several folders use.

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Fused multiply-add would make a simulation's result depend on the processor.
add_compile_options(-ffp-contract=off -fno-semantic-interposition)

# Qt would otherwise define `forever`, `signals` and `emit` as macros.
add_compile_definitions(QT_NO_KEYWORDS)

# Qt 6.4's moc cannot parse GCC 12's <concepts>, and skips it if it is not told the language level.
set(CMAKE_AUTOMOC_COMPILER_PREDEFINES OFF)

if(SIGNALBOX_SANITIZE)
    add_compile_options(-fsanitize=${SIGNALBOX_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
    add_link_options(-fsanitize=${SIGNALBOX_SANITIZE})
endif()

# Only a program that asks for it is optimised as it links: see signalbox_optimise_together().
add_link_options($<$<NOT:$<BOOL:$<TARGET_PROPERTY:OPTIMISED_TOGETHER>>>:-fno-lto>)

find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER
        env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
        ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
    add_link_options(-fuse-ld=mold)
endif()

find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Core Network Widgets Charts Svg Test)
