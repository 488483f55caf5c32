atrium_add_plugin(kdtree FOLDER structures
    SOURCES
        kdtree.cpp
        object_kd_tree.cpp
        sah_sweep.cpp
        triangle_kd_tree.cpp
    LINK atrium_packet_trees)
