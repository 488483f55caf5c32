find_package(Boost 1.74 REQUIRED)

atrium_add_plugin(ambience FOLDER standard
    SOURCES ambience_query.cpp bake.cpp bake_file.cpp bins.cpp buildings.cpp field_service.cpp
            plugin.cpp shell_grid.cpp
    LINK atrium_sound_core Boost::headers)
