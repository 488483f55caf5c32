atrium_add_plugin(acoustics FOLDER standard
    SOURCES acoustics_plugin.cpp decay_curve.cpp nearest_air.cpp reverb_tracer.cpp walls.cpp)
