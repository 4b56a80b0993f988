signalbox_tests(backends USES signalbox_backends NEEDS signalbox-agent)
if(SIGNALBOX_SANITIZE)
    target_compile_definitions(test_backends PRIVATE SIGNALBOX_SANITIZED)
endif()
