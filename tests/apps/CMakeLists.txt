# Scene files, the fuzzer's inputs, and the bindings.
atrium_add_test(scene
    SOURCES scene/failed_store_test.cpp scene/json_test.cpp scene/library_test.cpp
            scene/scene_test.cpp scene/shape_requests_test.cpp scene/units_test.cpp
            ../faults/float_traps_test.cpp ../fuzz/replay_test.cpp
    LINK atrium_scene)
target_compile_definitions(scene_tests PRIVATE FUZZ_INPUTS="${PROJECT_SOURCE_DIR}/tests/fuzz")
if(ATRIUM_C)
    target_sources(scene_tests PRIVATE c/c_test.cpp)
    target_link_libraries(scene_tests PRIVATE atrium::c)
endif()
if(ATRIUM_PYTHON)
    add_test(NAME Python COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -p no:cacheprovider
                                 ${CMAKE_CURRENT_SOURCE_DIR}/python)
    set_tests_properties(Python PROPERTIES LABELS python
        ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/lib/python3/dist-packages)
endif()

if(ATRIUM_PROGRAM)
    add_subdirectory(commands)
endif()
if(ATRIUM_VIEWER)
    add_subdirectory(view)
endif()
