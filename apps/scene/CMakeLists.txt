# Scene files and edits, for Atrium's own programs.
find_package(nlohmann_json REQUIRED)

add_library(atrium_scene STATIC
    edit.cpp field.cpp geometry.cpp json.cpp listener_path.cpp loader.cpp requests.cpp source.cpp
    scene_world.cpp timeline.cpp yaml.cpp)
target_include_directories(atrium_scene PUBLIC ..)
target_link_libraries(atrium_scene
    PUBLIC atrium::atrium atrium::audio atrium::importers
    PRIVATE nlohmann_json::nlohmann_json)
