atrium_add_plugin(terrain_path FOLDER standard
    SOURCES ground_height.cpp ground_search.cpp plugin.cpp upper_hull.cpp
    LINK atrium_sound_core)
