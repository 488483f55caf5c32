atrium_add_plugin(rooms FOLDER standard
    SOURCES aperture_update.cpp apertures.cpp basins.cpp brick_builder.cpp brick_map.cpp
            cell_matter.cpp cell_update.cpp clearance.cpp faces.cpp footprint.cpp groups.cpp heights.cpp labels.cpp
            links.cpp locator.cpp merging.cpp naming.cpp openings.cpp overlaps.cpp patches.cpp plugin.cpp
            polygon.cpp regrouping.cpp room_store.cpp rooms.cpp shape.cpp sight.cpp slopes.cpp
            survey.cpp wall_probe.cpp
    LINK atrium::toolkit)
