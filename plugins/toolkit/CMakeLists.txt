add_library(atrium_toolkit STATIC
    src/matter.cpp
    src/packets.cpp
    src/part_index.cpp
    src/ray_hits.cpp
    src/search.cpp
    src/triangle_geometry.cpp
    src/triangle_runs.cpp)
add_library(atrium::toolkit ALIAS atrium_toolkit)
target_include_directories(atrium_toolkit PUBLIC include)
# Triangle tests are watertight, and alike on every structure, only if no multiply and add is fused.
target_compile_options(atrium_toolkit PUBLIC -ffp-contract=off)
target_link_libraries(atrium_toolkit PUBLIC atrium::plugin)

# What the built-in trees and the generic rays share. It needs Highway, so it is not installed.
add_library(atrium_packet_trees STATIC src/orthtree.cpp src/packet_filters.cpp)
target_link_libraries(atrium_packet_trees PUBLIC atrium::toolkit)
atrium_simd_sources(atrium_packet_trees src/packet_filters.cpp)
