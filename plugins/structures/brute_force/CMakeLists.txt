atrium_add_plugin(brute_force FOLDER structures SOURCES brute_force.cpp)
