atrium_add_plugin(rooms FOLDER standard
    SOURCES apertures.cpp brick.cpp brick_builder.cpp brick_map.cpp cell_matter.cpp faces.cpp
            footprint.cpp inheritance.cpp links.cpp locator.cpp partition.cpp plugin.cpp
            room_store.cpp wall_probe.cpp
    LINK atrium::toolkit)
