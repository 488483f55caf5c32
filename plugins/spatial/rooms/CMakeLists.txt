atrium_add_plugin(rooms FOLDER standard
    SOURCES
        brick_map.cpp
        cell_update.cpp
        locator.cpp
        plugin.cpp
        room_store.cpp
        rooms.cpp
        visible_cell_search.cpp
        voxelize/brick_builder.cpp
        voxelize/cell_matter.cpp
        voxelize/column_bricks.cpp
    voxelize/components.cpp
        voxelize/faces.cpp
        voxelize/footprint.cpp
        voxelize/labels.cpp
        voxelize/links.cpp
    voxelize/plan_view.cpp
        segment/ascent_field.cpp
        segment/basin_summary.cpp
        segment/basins.cpp
        segment/distance_field.cpp
        segment/local_merge.cpp
        segment/merging.cpp
        segment/overlaps.cpp
        segment/padded_field.cpp
        segment/room_ids.cpp
        portals/aperture_shape.cpp
        portals/aperture_update.cpp
        portals/apertures.cpp
        portals/border_patches.cpp
        portals/openings.cpp
        portals/polygon.cpp
        portals/wall_probe.cpp
    LINK atrium::toolkit)
target_include_directories(atrium_rooms PRIVATE .)
