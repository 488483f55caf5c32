# The plan that `atrium map` draws, and the chart of `atrium bench`.
find_package(fmt REQUIRED)
find_package(pugixml REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(rsvg REQUIRED IMPORTED_TARGET librsvg-2.0)

add_library(atrium_plan STATIC
    action.cpp canvas.cpp chart.cpp columns.cpp floors.cpp labels.cpp legend.cpp
    opening_symbols.cpp openings.cpp outlines.cpp patches.cpp plan.cpp png.cpp room_colours.cpp
    section.cpp survey.cpp walls.cpp)
target_include_directories(atrium_plan PUBLIC include)
target_link_libraries(atrium_plan
    PUBLIC atrium_scene
    PRIVATE atrium::plugin fmt::fmt pugixml::pugixml PkgConfig::rsvg)
