find_package(CLI11 REQUIRED)

add_subdirectory(agent)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h each/*.cpp each/*.h live/*.cpp live/*.h)
add_executable(signalbox ${sources})
target_link_libraries(signalbox PRIVATE signalbox_ui absl::strings CLI11::CLI11)
signalbox_configure(signalbox)
signalbox_optimise_together(signalbox model predict strategy engine simulate forecast analysis)
set_source_files_properties(parser.cpp PROPERTIES COMPILE_DEFINITIONS "SIGNALBOX_VERSION=\"${PROJECT_VERSION}\"")
add_dependencies(signalbox signalbox-agent)

include(GNUInstallDirs)
foreach(action submit status cancel)
    set(link $<TARGET_FILE_DIR:signalbox>/signalbox-snakemake-${action})
    add_custom_command(TARGET signalbox POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink signalbox ${link})
    install(FILES ${link} TYPE BIN)
endforeach()
