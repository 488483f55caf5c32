find_package(Boost 1.74 REQUIRED)

atrium_add_plugin(generic_queries FOLDER standard
    SOURCES
        answers.cpp
        bounds_table.cpp
        broad_phase.cpp
        compare_hulls.cpp
        contact_finder.cpp
        convex_shape.cpp
        cover_proof.cpp
        frustum.cpp
        frustum_culling.cpp
        generic_collision.cpp
        generic_proximity.cpp
        generic_rays.cpp
        generic_visibility.cpp
        large_faces.cpp
        mesh_components.cpp
        name_index.cpp
        narrow_phase.cpp
        occlusion.cpp
        ordered_pairs.cpp
        pair_finder.cpp
        plugin.cpp
        polytope.cpp
        requests.cpp
        samples.cpp
        shape_filter.cpp
        shape_queries.cpp
        shape_search.cpp
        shape_triangle.cpp
        vertex_hull.cpp
    LINK atrium_packet_trees Boost::headers)
atrium_simd_sources(atrium_generic_queries
    compare_hulls.cpp frustum_culling.cpp occlusion.cpp shape_filter.cpp)
