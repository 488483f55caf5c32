# What a program links in order to use <atrium/importers.hpp>. assimp stays inside the plugin.
add_library(atrium_importers_api INTERFACE)
add_library(atrium::importers ALIAS atrium_importers_api)
target_include_directories(atrium_importers_api INTERFACE include)
target_link_libraries(atrium_importers_api INTERFACE atrium::atrium)

find_package(PkgConfig REQUIRED)
pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp)

atrium_add_plugin(importers
    SOURCES mesh_file.cpp obj_text.cpp plugin.cpp surfaces.cpp
    LINK atrium::importers PkgConfig::assimp)
