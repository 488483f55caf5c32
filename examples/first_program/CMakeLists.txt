add_executable(first_program main.cpp)
target_link_libraries(first_program PRIVATE atrium::atrium)
add_dependencies(first_program atrium_plugins)

if(ATRIUM_TESTS)
    add_test(NAME first_program COMMAND first_program)
    set_tests_properties(first_program PROPERTIES PASS_REGULAR_EXPRESSION
        "door at 2 m\n.*shut: 12[0-9.]* dB lost\n.*open: 0 dB lost")
endif()
