find_package(hwy 1.0 REQUIRED)

atrium_add_plugin(bvh FOLDER structures
    SOURCES
        bvh.cpp
        mesh_tree.cpp
        object_tree.cpp
        sah_builder.cpp
        traverse.cpp
    LINK atrium::toolkit hwy::hwy)

# Highway includes traverse.cpp again for each instruction set. Nodes are eight wide, so wider
# vectors have nothing to add; and vectors of no fixed size cannot be members of a struct.
target_include_directories(atrium_bvh PRIVATE .)
set_source_files_properties(traverse.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_DEFINITIONS
    "HWY_DISABLED_TARGETS=(HWY_AVX3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
