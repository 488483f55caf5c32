atrium_add_plugin(sound_geometry FOLDER standard
    SOURCES foliage_count.cpp foliage_loss.cpp heeded_queries.cpp plugin.cpp
    LINK atrium_sound_core)
