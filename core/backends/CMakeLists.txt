signalbox_library(backends USES signalbox_model signalbox_agent Qt6::Core Qt6::Network PRIVATE signalbox_formats)

# Scripts that run on other machines are files of their own, for the linters' sake. #include "PATH.inc" is one's text.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.sh *.py)
foreach(script IN LISTS scripts)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${script})
    file(READ ${PROJECT_SOURCE_DIR}/${script} text)
    file(CONFIGURE OUTPUT embedded/${script}.inc CONTENT "R\"script(@text@)script\"\n" @ONLY)
endforeach()

# The list of back ends for backend.cpp, so that a new folder needs no other mention here.
file(GLOB folders CONFIGURE_DEPENDS */*_backend.cpp)
list(TRANSFORM folders REPLACE "^.*/(.+)_backend\\.cpp$" "SIGNALBOX_BACKEND(\\1)")
list(JOIN folders "\n" folders)
file(CONFIGURE OUTPUT embedded/core/backends/folders.inc CONTENT "@folders@\n" @ONLY)

target_include_directories(signalbox_backends PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
