# atrium::scene, the installed library that loads scene files. It needs the kernel alone: importers,
# fields and sound are services of the world.
add_library(atrium_scene_api STATIC
    edit.cpp field.cpp geometry.cpp listener_path.cpp loader.cpp scene.cpp source.cpp
    source_player.cpp timeline.cpp world_changes.cpp)
add_library(atrium::scene ALIAS atrium_scene_api)
set_target_properties(atrium_scene_api PROPERTIES OUTPUT_NAME atrium_scene)
target_include_directories(atrium_scene_api PUBLIC include PRIVATE ..)
target_link_libraries(atrium_scene_api PUBLIC atrium::atrium)

# What Atrium's own programs and bindings link: that library with its private headers, and JSON
# requests and YAML output besides.
if(ATRIUM_PROGRAM OR ATRIUM_C OR ATRIUM_PYTHON OR ATRIUM_TESTS OR ATRIUM_FUZZ)
    find_package(nlohmann_json REQUIRED)

    add_library(atrium_scene STATIC json.cpp requests.cpp scene_world.cpp units.cpp yaml.cpp)
    set_target_properties(atrium_scene PROPERTIES OUTPUT_NAME atrium_scene_private)
    target_include_directories(atrium_scene PUBLIC ..)
    target_link_libraries(atrium_scene
        PUBLIC atrium::scene PRIVATE atrium::plugin nlohmann_json::nlohmann_json)
endif()
