find_package(Boost 1.74 REQUIRED)

atrium_add_plugin(generic_queries FOLDER standard
    SOURCES
        answers.cpp
        bounds_table.cpp
        broad_phase.cpp
        cover_proof.cpp
        frustum.cpp
        frustum_culling.cpp
        generic_collision.cpp
        generic_proximity.cpp
        generic_rays.cpp
        generic_visibility.cpp
        large_faces.cpp
        mesh_components.cpp
        narrow_phase.cpp
        occlusion.cpp
        plugin.cpp
        requests.cpp
        shape_queries.cpp
    LINK atrium::toolkit Boost::headers)
atrium_simd_sources(atrium_generic_queries frustum_culling.cpp occlusion.cpp)
