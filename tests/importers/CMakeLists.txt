find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_package(ZLIB REQUIRED)

atrium_add_test(importers
    SOURCES height_map_test.cpp hulls_test.cpp importers_test.cpp schem_test.cpp set_voxel_test.cpp
            obj_ply_stl_test.cpp polygons_test.cpp tiled_geometry_test.cpp tiled_test.cpp
            surfaces_test.cpp vox_test.cpp
    LINK atrium::importers PkgConfig::zstd ZLIB::ZLIB)

# A flattened mesh shows neither nodes nor textures, so these tests call the reader itself.
set(obj_reader bytes.cpp meshes/mtl_file.cpp meshes/obj_file.cpp meshes/polygons.cpp
               meshes/text_reader.cpp)
list(TRANSFORM obj_reader PREPEND ${PROJECT_SOURCE_DIR}/plugins/importers/)
target_sources(importers_tests PRIVATE obj_structure_test.cpp ${obj_reader})
target_include_directories(importers_tests PRIVATE ${PROJECT_SOURCE_DIR}/plugins/importers)

pkg_check_modules(draco REQUIRED IMPORTED_TARGET draco)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)

atrium_add_test(gltf
    SOURCES gltf_compression_test.cpp gltf_container_test.cpp gltf_scene_test.cpp
    LINK atrium::importers PkgConfig::draco meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json)

pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)
set(importers ${PROJECT_SOURCE_DIR}/plugins/importers)
atrium_add_helper(misbehaving_helper SOURCES misbehaving_helper.cpp)
atrium_add_test(assimp
    SOURCES assimp_test.cpp helper_process_test.cpp ${importers}/bytes.cpp
            ${importers}/meshes/helper_process.cpp ${importers}/meshes/mesh_file_bytes.cpp
    LINK atrium::importers PkgConfig::minizip PkgConfig::zstd ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_include_directories(assimp_tests PRIVATE ${importers})
target_compile_definitions(assimp_tests
    PRIVATE ATRIUM_MISBEHAVING_HELPER="$<TARGET_FILE:misbehaving_helper>")
add_dependencies(assimp_tests misbehaving_helper)
