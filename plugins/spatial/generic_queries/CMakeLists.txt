find_package(Boost 1.74 REQUIRED)

atrium_add_plugin(generic_queries FOLDER standard
    SOURCES
        answers.cpp
        broad_phase.cpp
        frustum.cpp
        generic_collision.cpp
        generic_proximity.cpp
        generic_rays.cpp
        generic_visibility.cpp
        mesh_components.cpp
        narrow_phase.cpp
        pair_finder.cpp
        plugin.cpp
        requests.cpp
        shape_queries.cpp
    LINK atrium::toolkit Boost::headers)
