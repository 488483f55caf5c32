atrium_add_plugin(collision_highlight
    SOURCES collision_highlight.cpp
    LINK atrium::collision_highlight)
