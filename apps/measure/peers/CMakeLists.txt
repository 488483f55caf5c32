find_package(Bullet REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fcl 0.7 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(atrium-peers
    benchmark.cpp frames.cpp frustum.cpp frustum_loop.cpp main.cpp mesh_collision.cpp pairs.cpp
    results.cpp spikes.cpp stage.cpp)
# The headers of FCL, and of the parser of arguments, take longer to compile than all the rest.
set_source_files_properties(main.cpp mesh_collision.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1)
atrium_simd_sources(atrium-peers frustum_loop.cpp)
# This unrolls the loops over planes and axes.
set_property(SOURCE frustum_loop.cpp APPEND PROPERTY COMPILE_OPTIONS -O3)
target_include_directories(atrium-peers SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
target_link_libraries(atrium-peers PRIVATE
    atrium_chart atrium_measure ${BULLET_COLLISION_LIBRARY} ${BULLET_MATH_LIBRARY} CLI11::CLI11 fcl
    nlohmann_json::nlohmann_json)
add_dependencies(atrium-peers
    atrium_bvh atrium_cds_container atrium_generic_queries atrium_importers atrium_materials
    atrium_octree atrium_rooms)

# The folder is searched for these two alone. In CMAKE_PREFIX_PATH, a conda environment would also
# give the rest of the build its own oneTBB, zlib and ICU.
set(ATRIUM_PEERS_PREFIX "" CACHE PATH "Where Embree 4.4 and Jolt 5.5 are installed")
find_package(embree 4.4 QUIET CONFIG HINTS ${ATRIUM_PEERS_PREFIX})
find_package(Jolt QUIET CONFIG HINTS ${ATRIUM_PEERS_PREFIX})
if(NOT embree_FOUND OR NOT Jolt_FOUND)
    message(STATUS "Embree 4.4 or Jolt is missing, so atrium-peers leaves out their rows")
    return()
endif()

# Jolt's package chooses its definitions by our configuration. They change the layout of its
# classes, so they have to be those of the configuration that the library was built in.
get_target_property(definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
get_target_property(configurations Jolt::Jolt IMPORTED_CONFIGURATIONS)
list(GET configurations 0 built)
string(TOUPPER "${definitions}" definitions)
string(REGEX REPLACE "\\$<CONFIG:([A-Z]+,)*${built}(,[A-Z]+)*>" 1 definitions "${definitions}")
string(REGEX REPLACE "\\$<CONFIG:[A-Z,]+>" 0 definitions "${definitions}")
set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${definitions}")

# Apart, so that Jolt's instruction set and its lack of RTTI apply to nothing else.
add_library(atrium_peer_jolt STATIC jolt.cpp)
target_compile_options(atrium_peer_jolt PRIVATE -fno-rtti -ffp-contract=off)
target_link_libraries(atrium_peer_jolt PRIVATE atrium_measure Jolt::Jolt)

add_library(atrium_peer_rows STATIC
    builds.cpp embree.cpp moves.cpp nearest.cpp occlusion.cpp rays.cpp shapes.cpp)
target_link_libraries(atrium_peer_rows PRIVATE atrium_measure atrium_peer_jolt embree)
target_link_libraries(atrium-peers PRIVATE atrium_peer_rows)
target_compile_definitions(atrium-peers PRIVATE ATRIUM_EMBREE_AND_JOLT)

# conda-forge's Embree needs the newer libstdc++ that lies beside it, and a process has only one.
# The program's run path finds that one, which the linker must then be shown as well.
if(EXISTS ${EMBREE_ROOT_DIR}/lib/libstdc++.so.6)
    target_link_libraries(atrium-peers PRIVATE ${EMBREE_ROOT_DIR}/lib/libstdc++.so.6)
endif()
