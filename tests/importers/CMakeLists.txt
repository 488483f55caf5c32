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
