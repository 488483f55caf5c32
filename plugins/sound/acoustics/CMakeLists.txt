atrium_add_plugin(acoustics FOLDER standard
    SOURCES acoustics_plugin.cpp air_path_adapter.cpp coupled_rooms.cpp decay_curve.cpp echo.cpp edit_tracker.cpp
            decay_lattice.cpp echo_occlusion.cpp
            listener_rooms.cpp propagation_solver.cpp reverb_flow.cpp
            reverb_scheduler.cpp reverb_tracer.cpp room_graph.cpp room_routes.cpp
            hearing_query.cpp portal_search.cpp route_borrowing.cpp route_estimator.cpp
            source_scheduler.cpp source_search.cpp thin_solids.cpp wall_stack.cpp
            simulation/field_simulation.cpp simulation/simulation.cpp simulation/source_table.cpp
            barriers.cpp painted_reverb.cpp sliver_pools.cpp rough_paths.cpp detour_estimator.cpp
    LINK atrium_sound_core)
