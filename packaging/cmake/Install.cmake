# `cmake --install`, and a .deb from `cpack`.

include(GNUInstallDirs)
set(files ${PROJECT_SOURCE_DIR}/packaging/linux)
set(data ${CMAKE_INSTALL_DATADIR})

# The console looks for the agent beside itself.
install(TARGETS signalbox signalbox-agent)
install(FILES ${files}/signalbox.desktop DESTINATION ${data}/applications)
install(FILES ${files}/org.signalbox.Signalbox.metainfo.xml DESTINATION ${data}/metainfo)
install(FILES ${files}/signalbox-mime.xml DESTINATION ${data}/mime/packages RENAME signalbox.xml)
install(FILES ${files}/completion.bash DESTINATION ${data}/bash-completion/completions RENAME signalbox)
install(FILES ${files}/signalbox.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/signalbox.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${data}/doc/signalbox)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${data}/doc/signalbox RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${data}/doc/signalbox)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/resources/ DESTINATION ${data}/signalbox FILES_MATCHING PATTERN "*.py"
    PATTERN icons EXCLUDE PATTERN demos EXCLUDE PATTERN python EXCLUDE PATTERN __pycache__ EXCLUDE)

set(SIGNALBOX_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python module goes, below the prefix")
install(DIRECTORY ${PROJECT_SOURCE_DIR}/resources/python/signalbox DESTINATION ${SIGNALBOX_PYTHON_DIR}
    FILES_MATCHING PATTERN "*.py" PATTERN py.typed PATTERN _wheel EXCLUDE PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME signalbox)
set(CPACK_PACKAGE_CONTACT "The Signalbox developers")
set(CPACK_PACKAGE_DESCRIPTION "Loads endpoints and workload traces, simulates them under many strategies or really runs
them on local, SSH, Slurm and Globus Compute endpoints, and says when work will finish.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Qt loads its platform plugins and a font at run time, so the linker does not show them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, libqt6svg6, fonts-dejavu-core, tzdata")
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", python3 (>= 3.9), python3-cloudpickle (>= 2.0)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openssh-client, rsync")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "slurm-client, python3-joblib")
# They compile the Python module, and remove what was compiled.
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/debian/postinst ${CMAKE_CURRENT_LIST_DIR}/debian/prerm)
include(CPack)
