atrium_add_test(acoustics SOURCES air_path_test.cpp diffraction_test.cpp reverb_test.cpp rooms_test.cpp transmission_test.cpp)
