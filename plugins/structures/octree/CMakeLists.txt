atrium_add_plugin(octree FOLDER structures
    SOURCES
        loose_octree.cpp
        octree.cpp
        temporal_octree.cpp
    LINK atrium_packet_trees)
