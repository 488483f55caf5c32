atrium_add_plugin(acoustics FOLDER standard
    SOURCES acoustics_plugin.cpp decay_curve.cpp follower.cpp hearing.cpp reverb_tracer.cpp walls.cpp
    LINK atrium::toolkit)
