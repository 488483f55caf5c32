cmake_minimum_required(VERSION 3.25)
project(load_scene LANGUAGES CXX)

find_package(atrium 0.1 REQUIRED)

add_executable(load_scene main.cpp)
target_link_libraries(load_scene PRIVATE atrium::scene)

enable_testing()
add_test(NAME load_scene COMMAND load_scene ${CMAKE_CURRENT_SOURCE_DIR}/level.yaml)
set_tests_properties(load_scene PROPERTIES PASS_REGULAR_EXPRESSION
    "^2 objects\nat the start: door at 2 m\nafter 2 s: wall at 6 m\nunloaded: nothing\n$")
