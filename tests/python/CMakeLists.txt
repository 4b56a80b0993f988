# One CTest entry, python/SUITE, for each SUITE_test.py. The system's Python comes first, as it has Debian's packages.
find_program(SIGNALBOX_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

file(GLOB suites CONFIGURE_DEPENDS *_test.py)
foreach(file IN LISTS suites)
    get_filename_component(suite ${file} NAME_WE)
    string(REGEX REPLACE "_test$" "" suite ${suite})
    add_test(NAME python/${suite} COMMAND ${SIGNALBOX_TEST_PYTHON} -B ${file} --verbose)
    set_tests_properties(python/${suite} PROPERTIES TIMEOUT 600
        ENVIRONMENT "SIGNALBOX=$<TARGET_FILE:signalbox>;PYTHONPATH=${PROJECT_SOURCE_DIR}/resources/python")
endforeach()
