if(NOT ATRIUM_PEERS)
    return()
endif()

find_package(CLI11 REQUIRED)
find_package(embree 3.13 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(atrium-peers
    fields.cpp main.cpp ray_single.cpp rooms.cpp scenes.cpp sound.cpp sound_doors.cpp
    structures.cpp terrain.cpp walk.cpp)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
target_link_libraries(atrium-peers PRIVATE
    atrium::audio atrium::importers atrium::plugin CLI11::CLI11 embree fmt::fmt
    nlohmann_json::nlohmann_json)
add_dependencies(atrium-peers atrium_plugins)
