find_package(hwy 1.0 REQUIRED)

# Apart from the plugin, so that the benchmark can also call them with no container in between.
add_library(atrium_bvh_routines STATIC rays.cpp searches.cpp)
target_link_libraries(atrium_bvh_routines PUBLIC atrium::toolkit PRIVATE hwy::hwy)

atrium_add_plugin(bvh FOLDER structures
    SOURCES binned_sah.cpp bvh.cpp mesh_tree.cpp object_tree.cpp triangle_pairs.cpp wide_tree.cpp
    LINK atrium_bvh_routines)

# Loops over the three axes, or a node's few sides, keep their values in registers once unrolled.
foreach(target atrium_bvh atrium_bvh_routines)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fpeel-loops>)
endforeach()

# Highway includes these again for each instruction set. Vectors of no fixed size cannot be members
# of a struct, and SSSE3 and AVX3_DL would add only to the time that this takes to compile.
target_include_directories(atrium_bvh_routines PRIVATE . INTERFACE ..)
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
        -march=native -DHWY_COMPILE_ONLY_STATIC $<$<CXX_COMPILER_ID:GNU>:-fno-peel-loops>)
endif()
