# Apart from the plugin, so that the benchmark can also call them with no container in between.
add_library(atrium_bvh_routines STATIC lane_choice.cpp rays.cpp searches.cpp)
target_link_libraries(atrium_bvh_routines PUBLIC atrium::toolkit)
target_include_directories(atrium_bvh_routines INTERFACE ..)
atrium_simd_sources(atrium_bvh_routines lane_choice.cpp rays.cpp searches.cpp)

atrium_add_plugin(bvh FOLDER structures
    SOURCES
        binned_sah.cpp bvh.cpp mesh_tree.cpp object_tree.cpp object_treelets.cpp split_clipping.cpp
        triangle_pairs.cpp wide_tree.cpp
    LINK atrium_bvh_routines)

# Loops over the three axes, or a node's few sides, keep their values in registers once unrolled.
foreach(target atrium_bvh atrium_bvh_routines)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fpeel-loops>)
endforeach()

# Left to itself, the compiler joins one ray's numbers into vectors by way of memory, which stalls.
set_property(SOURCE rays.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-tree-slp-vectorize)
