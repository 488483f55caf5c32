find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_package(ZLIB REQUIRED)

atrium_add_test(importers
    SOURCES height_map_test.cpp hulls_test.cpp importers_test.cpp schem_test.cpp set_voxel_test.cpp
            tiled_geometry_test.cpp tiled_test.cpp vox_test.cpp
    LINK atrium::importers PkgConfig::zstd ZLIB::ZLIB)
