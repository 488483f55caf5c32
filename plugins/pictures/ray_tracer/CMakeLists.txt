atrium_add_plugin(ray_tracer
    SOURCES colours.cpp plugin.cpp section.cpp tile_renderer.cpp
    LINK atrium::ray_tracer atrium_packet_trees)
