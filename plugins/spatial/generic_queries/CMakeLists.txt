find_package(Boost 1.74 REQUIRED)

atrium_add_plugin(generic_queries FOLDER standard
    SOURCES
        answers.cpp
        broad_phase.cpp
        contact_finder.cpp
        convex_shape.cpp
        frustum.cpp
        generic_collision.cpp
        generic_proximity.cpp
        generic_rays.cpp
        generic_visibility.cpp
        mesh_components.cpp
        name_index.cpp
        narrow_phase.cpp
        plugin.cpp
        polytope.cpp
        requests.cpp
        samples.cpp
        shape_filter.cpp
        shape_queries.cpp
        shape_search.cpp
        shape_triangle.cpp
    LINK atrium::toolkit Boost::headers)
atrium_simd_sources(atrium_generic_queries shape_filter.cpp)
