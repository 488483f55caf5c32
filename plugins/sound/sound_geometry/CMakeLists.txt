atrium_add_plugin(sound_geometry FOLDER standard
    SOURCES foliage_count.cpp heeded_queries.cpp plugin.cpp
    LINK atrium_sound_core)
