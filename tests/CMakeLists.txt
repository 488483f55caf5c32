find_package(GTest REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Tests spend their time in the libraries, so compile their own code quickly.
add_compile_options(-O1)

# atrium_add_test(NAME SOURCES file... [LINK library...])
# Makes the program NAME_tests, whose tests have the label NAME.
function(atrium_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
    add_executable(${name}_tests ${arg_SOURCES})
    target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${name}_tests PRIVATE atrium::plugin GTest::gmock_main ${arg_LINK})
    add_dependencies(${name}_tests atrium_plugins)
    gtest_discover_tests(${name}_tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                         PROPERTIES LABELS ${name})
endfunction()

atrium_add_folders(${CMAKE_CURRENT_SOURCE_DIR})

# The tests of every subject that use several threads. With the container's, they are what
# ThreadSanitizer runs.
atrium_add_test(concurrent
    SOURCES
        container/prepare_test.cpp
        faults/soak_test.cpp
        rooms/concurrent_test.cpp
        sound/audio/live_test.cpp
        sound/outdoors/readers_test.cpp
        structures/large_test.cpp
        structures/pictures/highlight_test.cpp
        structures/pictures/ray_tracer_test.cpp
    LINK atrium::toolkit)
