signalbox_library(run USES signalbox_store signalbox_formats signalbox_forecast signalbox_backends PRIVATE Threads::Threads)

file(GLOB demos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/demos/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${demos})
foreach(demo IN LISTS demos)
    get_filename_component(name ${demo} NAME_WE)
    file(READ ${demo} text)
    string(APPEND cases "    if (name == \"${name}\") {\n        return R\"yaml(${text})yaml\";\n    }\n")
endforeach()
file(CONFIGURE OUTPUT demo_texts.cpp @ONLY CONTENT [[
#include "core/run/demo_texts.h"

std::string_view signalbox::demoText(std::string_view name) {
@cases@    return {};
}
]])
target_sources(signalbox_run PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/demo_texts.cpp)
