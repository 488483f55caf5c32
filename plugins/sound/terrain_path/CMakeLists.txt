atrium_add_plugin(terrain_path FOLDER standard SOURCES crawl.cpp ground.cpp plugin.cpp skyline.cpp
    LINK atrium_sound_core)
