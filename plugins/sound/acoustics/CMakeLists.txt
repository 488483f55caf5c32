atrium_add_plugin(acoustics FOLDER standard
    SOURCES acoustics_plugin.cpp decay_curve.cpp echo.cpp follower.cpp follower_edits.cpp
            hearing.cpp overland.cpp reverb_tracer.cpp reverbs.cpp room_flow.cpp room_graph.cpp
            room_ways.cpp surroundings.cpp walls.cpp
    LINK atrium_sound_core)
