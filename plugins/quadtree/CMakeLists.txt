atrium_add_plugin(quadtree FOLDER structures
    SOURCES
        object_quadtree.cpp
        quadtree.cpp
        triangle_quadtree.cpp
    LINK atrium::toolkit)
