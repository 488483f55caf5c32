pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp)
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)

atrium_add_helper(atrium-assimp
    SOURCES
        fbx.cpp ifc.cpp main.cpp off.cpp scene.cpp three_mf.cpp zip_member.cpp
        ../../bytes.cpp ../mesh_file_bytes.cpp ../polygons.cpp
    LINK PkgConfig::assimp PkgConfig::minizip PkgConfig::zstd pugixml::pugixml ZLIB::ZLIB)
set_target_properties(atrium-assimp PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${ATRIUM_PLUGIN_DIR})
add_dependencies(atrium_importers atrium-assimp)
