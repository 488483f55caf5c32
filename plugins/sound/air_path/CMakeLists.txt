atrium_add_plugin(air_path FOLDER standard
    SOURCES bend_optimizer.cpp diffraction_edges.cpp free_space.cpp in_air_cache.cpp obstacles.cpp
            path_search.cpp plugin.cpp route_list.cpp route_search.cpp router.cpp
            silhouette_search.cpp string_pulling.cpp walkers.cpp waypoint_graph.cpp waypoint_placement.cpp
            facet_index.cpp grating.cpp leaks.cpp nearest_opening.cpp obstacle_width.cpp wedges.cpp
    LINK atrium_sound_core)
