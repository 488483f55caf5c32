# What a program links in order to use <atrium/collision_highlight.hpp>.
add_library(atrium_collision_highlight_api INTERFACE)
add_library(atrium::collision_highlight ALIAS atrium_collision_highlight_api)
target_include_directories(atrium_collision_highlight_api INTERFACE include)
target_link_libraries(atrium_collision_highlight_api INTERFACE atrium::atrium)

atrium_add_plugin(collision_highlight
    SOURCES collision_highlight.cpp
    LINK atrium::collision_highlight)
