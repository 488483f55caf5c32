atrium_add_plugin(generic_queries FOLDER standard
    SOURCES
        answers.cpp
        frustum.cpp
        generic_collision.cpp
        generic_proximity.cpp
        generic_rays.cpp
        generic_visibility.cpp
        mesh_pieces.cpp
        plugin.cpp
        requests.cpp
        samples.cpp
        shapes.cpp
    LINK atrium::toolkit)
