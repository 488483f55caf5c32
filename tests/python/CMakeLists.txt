if(ATRIUM_PYTHON)
    add_test(NAME Python
             COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(Python PROPERTIES LABELS python
        ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/lib/python3/dist-packages)
endif()
