add_executable(atrium-interfaces native.cpp)
target_link_libraries(atrium-interfaces PRIVATE atrium_scene atrium::c)
add_dependencies(atrium-interfaces atrium_plugins)
