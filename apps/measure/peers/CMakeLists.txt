find_package(Bullet REQUIRED)
find_package(CLI11 REQUIRED)
find_package(embree 3.13 REQUIRED)
find_package(fcl 0.7 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(atrium_peer_rows OBJECT
    rows/benchmark.cpp rows/builds.cpp rows/cores.cpp rows/embree.cpp rows/frame.cpp rows/growth.cpp
    rows/handle.cpp rows/mesh_collision.cpp rows/moves.cpp rows/nearest.cpp rows/rays.cpp
    rows/results.cpp rows/swarm.cpp)
# FCL's headers take longer to compile than all the rest.
set_source_files_properties(rows/mesh_collision.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(atrium_peer_rows SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
target_link_libraries(atrium_peer_rows PRIVATE
    atrium_bvh_routines atrium_commands atrium_measure ${BULLET_COLLISION_LIBRARY}
    ${BULLET_MATH_LIBRARY} embree fcl nlohmann_json::nlohmann_json)

add_executable(atrium-peers
    fields.cpp main.cpp rooms.cpp sound.cpp sound_doors.cpp structures.cpp terrain.cpp
    walk.cpp)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
target_link_libraries(atrium-peers PRIVATE atrium_measure atrium_peer_rows CLI11::CLI11)
add_dependencies(atrium-peers atrium_plugins)
if(ATRIUM_VIEWER)
    target_sources(atrium-peers PRIVATE viewer.cpp)
    target_link_libraries(atrium-peers PRIVATE atrium_window)
    target_compile_definitions(atrium-peers PRIVATE ATRIUM_VIEWER)
endif()
