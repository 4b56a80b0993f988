add_executable(signalbox-agent main.cpp)
target_link_libraries(signalbox-agent PRIVATE signalbox_agent)
signalbox_configure(signalbox-agent)
# It is copied to hosts that may have none of our libraries. Sanitizers cannot link statically.
if(NOT SIGNALBOX_SANITIZE)
    target_link_options(signalbox-agent PRIVATE -static -Wl,--gc-sections $<$<CONFIG:Release>:-s>)
endif()
