find_package(PkgConfig REQUIRED)
pkg_check_modules(draco REQUIRED IMPORTED_TARGET draco)
pkg_check_modules(qhull REQUIRED IMPORTED_TARGET qhull_r)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)

atrium_add_plugin(importers
    SOURCES
        bytes.cpp convex_hulls.cpp import_context.cpp picture.cpp plugin.cpp surfaces.cpp
        material_words.cpp
        meshes/assimp_file.cpp meshes/mesh_importer.cpp meshes/mesh_materials.cpp
        meshes/mtl_file.cpp meshes/obj_file.cpp meshes/ply_file.cpp meshes/ply_header.cpp
        meshes/polygons.cpp meshes/stl_file.cpp meshes/text_reader.cpp meshes/vertex_welder.cpp
        gltf/accessor.cpp gltf/asset.cpp gltf/draco_mesh.cpp gltf/gltf_file.cpp gltf/hierarchy.cpp
        gltf/item.cpp gltf/meshopt.cpp gltf/primitive.cpp gltf/uri.cpp
        terrain/height_map.cpp terrain/terrain_objects.cpp
        tiled/extrusion.cpp tiled/tile_data.cpp tiled/tile_grid.cpp tiled/tile_importer.cpp
        tiled/tiled_document.cpp tiled/tiled_library.cpp tiled/tiled_map.cpp tiled/tiled_shapes.cpp
        tiled/tmx_file.cpp
        voxels/block_names.cpp voxels/block_shapes.cpp voxels/chunk_mesh.cpp voxels/nbt.cpp
        voxels/schem_file.cpp voxels/vox_file.cpp voxels/voxel_model.cpp voxels/voxel_objects.cpp
    LINK
        atrium::importers PkgConfig::qhull PkgConfig::stb PkgConfig::zstd
        PkgConfig::draco meshoptimizer::meshoptimizer
        nlohmann_json::nlohmann_json pugixml::pugixml ZLIB::ZLIB)
target_include_directories(atrium_importers PRIVATE .)
# Qhull's headers define macros with everyday names, such as `True` and `boolT`.
set_source_files_properties(convex_hulls.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Assimp runs in a program of its own.
target_sources(atrium_importers PRIVATE meshes/helper_process.cpp meshes/mesh_file_bytes.cpp)
target_link_libraries(atrium_importers PRIVATE ${CMAKE_DL_LIBS})
add_subdirectory(meshes/assimp)
