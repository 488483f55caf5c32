atrium_add_plugin(materials FOLDER standard SOURCES materials.cpp)
