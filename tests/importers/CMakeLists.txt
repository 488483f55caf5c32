find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_package(ZLIB REQUIRED)

atrium_add_test(importers
    SOURCES height_map_test.cpp hulls_test.cpp importers_test.cpp schem_test.cpp set_voxel_test.cpp
            tiled_test.cpp vox_test.cpp
    LINK atrium::importers PkgConfig::zstd ZLIB::ZLIB)

pkg_check_modules(draco REQUIRED IMPORTED_TARGET draco)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)

atrium_add_test(gltf
    SOURCES gltf_compression_test.cpp gltf_container_test.cpp gltf_scene_test.cpp
    LINK atrium::importers PkgConfig::draco meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json)
