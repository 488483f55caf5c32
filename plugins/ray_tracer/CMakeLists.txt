# What a program links in order to use <atrium/ray_tracer.hpp>.
add_library(atrium_ray_tracer_api INTERFACE)
add_library(atrium::ray_tracer ALIAS atrium_ray_tracer_api)
target_include_directories(atrium_ray_tracer_api INTERFACE include)
target_link_libraries(atrium_ray_tracer_api INTERFACE atrium::atrium)

atrium_add_plugin(ray_tracer
    SOURCES colours.cpp node_count.cpp painter.cpp plugin.cpp section.cpp
    LINK atrium::ray_tracer atrium::toolkit)
