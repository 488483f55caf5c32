atrium_add_test(bench SOURCES choice_test.cpp trial_test.cpp LINK atrium_commands)
