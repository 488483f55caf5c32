find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

# The scenes are compiled in, so the program runs from anywhere.
foreach(scene house valley)
    set(scene_file ${PROJECT_SOURCE_DIR}/config/demo/${scene}.yaml)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scene_file})
    file(READ ${scene_file} text)
    file(CONFIGURE OUTPUT ${scene}.inc CONTENT [[R"yaml(@text@)yaml"]] @ONLY)
endforeach()

add_executable(atrium-demo commentary.cpp main.cpp plain_scene.cpp sounds.cpp valley.cpp)
target_include_directories(atrium-demo PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(atrium-demo PRIVATE atrium_commands PkgConfig::stb)

# The demo, `atrium` to go on with, and only the plugins that they need for those scenes.
add_custom_target(demo_programs)
add_dependencies(demo_programs atrium-demo atrium_program)
add_dependencies(atrium-demo
    atrium_acoustics atrium_air_path atrium_ambience atrium_audio atrium_bvh atrium_cds_container
    atrium_collision_highlight atrium_generic_queries atrium_importers atrium_materials
    atrium_octree atrium_ray_tracer atrium_rooms atrium_sound_geometry atrium_terrain_path)
