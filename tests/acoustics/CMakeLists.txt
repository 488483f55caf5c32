atrium_add_test(acoustics SOURCES reverb_test.cpp transmission_test.cpp)
