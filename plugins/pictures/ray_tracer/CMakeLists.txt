atrium_add_plugin(ray_tracer
    SOURCES colours.cpp node_count.cpp tile_renderer.cpp plugin.cpp section.cpp
    LINK atrium::ray_tracer atrium::toolkit)
