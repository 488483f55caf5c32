atrium_add_plugin(generic_queries FOLDER standard
    SOURCES
        generic_collision.cpp
        generic_rays.cpp
        mesh_pieces.cpp
        plugin.cpp
        requests.cpp
        sphere_sweep.cpp
    LINK atrium::toolkit)
