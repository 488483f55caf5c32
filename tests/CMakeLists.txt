find_package(GTest REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Tests spend their time in the libraries, so compile their own code quickly.
add_compile_options(-O1)

add_custom_target(concurrent_tests)

# atrium_add_test(NAME [CONCURRENT] SOURCES file... [LINK library...])
# Makes the program NAME_tests. CI runs the CONCURRENT ones under ThreadSanitizer too.
function(atrium_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "CONCURRENT" "" "SOURCES;LINK")
    add_executable(${name}_tests ${arg_SOURCES})
    target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${name}_tests PRIVATE atrium::plugin GTest::gmock_main ${arg_LINK})
    add_dependencies(${name}_tests atrium_plugins)
    set(label ${name})
    if(arg_CONCURRENT)
        set(label concurrent)
        add_dependencies(concurrent_tests ${name}_tests)
    endif()
    gtest_discover_tests(${name}_tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                         PROPERTIES LABELS ${label})
endfunction()

atrium_add_folders(${CMAKE_CURRENT_SOURCE_DIR})
