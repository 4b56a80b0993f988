find_package(simdjson REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

signalbox_library(formats USES signalbox_model signalbox_posix
    PRIVATE absl::flat_hash_map absl::flat_hash_set absl::strings absl::time Qt6::Core simdjson::simdjson yaml-cpp ZLIB::ZLIB)

file(GLOB demos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/demos/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${demos})
foreach(demo IN LISTS demos)
    get_filename_component(name ${demo} NAME_WE)
    file(READ ${demo} text)
    string(APPEND cases "    if (name == \"${name}\") {\n        return R\"yaml(${text})yaml\";\n    }\n")
endforeach()
file(CONFIGURE OUTPUT demo_texts.cpp @ONLY CONTENT [[
#include "core/formats/demos.h"

std::string_view signalbox::demoText(std::string_view name) {
@cases@    return {};
}
]])
target_sources(signalbox_formats PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/demo_texts.cpp)
