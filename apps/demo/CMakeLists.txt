# The scene is compiled in, so the program runs from anywhere.
set(house_file ${PROJECT_SOURCE_DIR}/config/demo/house.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${house_file})
file(READ ${house_file} house)
file(CONFIGURE OUTPUT house.inc CONTENT [[R"yaml(@house@)yaml"]] @ONLY)

add_executable(atrium-demo commentary.cpp main.cpp plain_scene.cpp sounds.cpp)
target_include_directories(atrium-demo PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(atrium-demo PRIVATE atrium_commands)

# The demo, `atrium` to go on with, and only the plugins that they need for that scene.
add_custom_target(demo_programs)
add_dependencies(demo_programs atrium-demo atrium_program)
add_dependencies(atrium-demo
    atrium_acoustics atrium_air_path atrium_audio atrium_bvh atrium_cds_container
    atrium_generic_queries atrium_materials atrium_octree atrium_rooms)
