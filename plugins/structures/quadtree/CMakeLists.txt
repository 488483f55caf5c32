# A library of its own, so that tests can compare trees node by node.
add_library(atrium_irndorfer STATIC
    irndorfer/apertures.cpp
    irndorfer/classifier.cpp
    irndorfer/labelling.cpp
    irndorfer/leaf_tree.cpp
    irndorfer/plan_store.cpp
    irndorfer/queries.cpp
    irndorfer/section.cpp
    irndorfer/succession.cpp
    irndorfer/trapezoids.cpp)
target_include_directories(atrium_irndorfer INTERFACE .)
target_link_libraries(atrium_irndorfer PUBLIC atrium::plugin PRIVATE atrium::toolkit)

atrium_add_plugin(quadtree FOLDER structures
    SOURCES
        object_quadtree.cpp
        quadtree.cpp
    LINK atrium_packet_trees atrium_irndorfer)
