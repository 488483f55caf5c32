atrium_add_test(check SOURCES check_test.cpp LINK atrium_check atrium_scene)

add_library(flawed MODULE flawed_structure.cpp)
target_link_libraries(flawed PRIVATE atrium::plugin)
set_target_properties(flawed PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(check_tests flawed)
target_compile_definitions(check_tests PRIVATE FLAWED_PLUGINS="${CMAKE_CURRENT_BINARY_DIR}")
