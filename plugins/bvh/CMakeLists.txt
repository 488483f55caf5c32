find_package(hwy 1.0 REQUIRED)

atrium_add_plugin(bvh FOLDER structures
    SOURCES
        bvh.cpp
        halving.cpp
        mesh_tree.cpp
        object_tree.cpp
        rays.cpp
        searches.cpp
        triangle_pairs.cpp
        wide_tree.cpp
    LINK atrium::toolkit hwy::hwy)

# Inner loops over the three axes, or a node's few sides, run several times as fast unrolled.
target_compile_options(atrium_bvh PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fpeel-loops>)

# Highway includes these again for each instruction set. Vectors of no fixed size cannot be members
# of a struct, and SSSE3 and AVX3_DL would add only to the time that this takes to compile.
target_include_directories(atrium_bvh PRIVATE .)
set_source_files_properties(rays.cpp searches.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON
    COMPILE_DEFINITIONS
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
# Left to itself, the compiler joins one ray's numbers into vectors by way of memory, which stalls.
# No wide vector is passed to a function that is not inlined.
set_source_files_properties(rays.cpp PROPERTIES COMPILE_OPTIONS "-fno-tree-slp-vectorize;-Wno-psabi")
# With a sanitizer's checks inlined, each instruction set takes minutes to compile.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    set_property(SOURCE rays.cpp searches.cpp APPEND PROPERTY COMPILE_OPTIONS
        -march=native -DHWY_COMPILE_ONLY_STATIC -fno-peel-loops)
endif()
