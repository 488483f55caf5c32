# The plan that `atrium map` draws, and charts.
find_package(fmt REQUIRED)
find_package(pugixml REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(rsvg REQUIRED IMPORTED_TARGET librsvg-2.0)

# Apart, since the benchmark draws a chart and needs nothing else from here.
add_library(atrium_chart STATIC canvas.cpp chart.cpp png.cpp)
target_include_directories(atrium_chart PUBLIC ..)
target_link_libraries(atrium_chart PRIVATE atrium::atrium fmt::fmt pugixml::pugixml PkgConfig::rsvg)

add_library(atrium_plan STATIC
    action.cpp columns.cpp floor_samples.cpp floors.cpp labels.cpp legend.cpp
    loudness.cpp loudness_colours.cpp scene_state.cpp opening_symbols.cpp openings.cpp outlines.cpp
    patches.cpp plan.cpp plot.cpp relief.cpp room_colours.cpp section.cpp
    sound_fields.cpp sound_paths.cpp floor_plan.cpp walls.cpp)
target_include_directories(atrium_plan PUBLIC ..)
target_link_libraries(atrium_plan
    PUBLIC atrium_chart atrium_scene
    PRIVATE atrium::plugin atrium_sound_core fmt::fmt pugixml::pugixml)
