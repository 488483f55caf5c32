if(ATRIUM_C)
    atrium_add_test(c SOURCES c_test.cpp LINK atrium::c)
endif()
