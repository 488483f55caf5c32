atrium_add_plugin(air_path FOLDER standard
    SOURCES cells.cpp creases.cpp medium.cpp nearest_air.cpp plugin.cpp router.cpp search.cpp
            slide.cpp space.cpp taut.cpp waypoints.cpp
    LINK atrium_sound_core)
