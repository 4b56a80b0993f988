signalbox_library(backends USES signalbox_model signalbox_agent Qt6::Core Qt6::Network)

# Scripts that run on other machines are files of their own, for the linters' sake. #include "PATH.inc" is one's text.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.sh *.py)
foreach(script IN LISTS scripts)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${script})
    file(READ ${PROJECT_SOURCE_DIR}/${script} text)
    file(CONFIGURE OUTPUT embedded/${script}.inc CONTENT "R\"script(@text@)script\"\n" @ONLY)
endforeach()
target_include_directories(signalbox_backends PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
