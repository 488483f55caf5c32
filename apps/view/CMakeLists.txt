find_package(Boost REQUIRED)
find_package(Fontconfig REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(SDL2 2.0.22 REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)

# A scene that is edited as it plays. With the next, all of `atrium view` but its window.
add_library(atrium_editor STATIC
    changes.cpp doors.cpp editable_scene.cpp editor.cpp live_scene.cpp live_sources.cpp
    scene_file.cpp scene_text.cpp scratch.cpp)
target_include_directories(atrium_editor INTERFACE ..)
target_link_libraries(atrium_editor PUBLIC atrium_commands)

add_library(atrium_session STATIC
    cell_overlay.cpp console.cpp field_paint.cpp progressive_renderer.cpp overlays.cpp pointer.cpp
    session.cpp settings.cpp debug_draw.cpp sound_worker.cpp tools.cpp walker.cpp walls.cpp)
target_link_libraries(atrium_session PUBLIC atrium_editor PRIVATE atrium::toolkit Boost::headers)

add_library(atrium_window STATIC
    window/annotations.cpp window/bars.cpp window/console_pane.cpp window/edit_panel.cpp
    window/input.cpp window/panels.cpp window/screen.cpp window/sound_panel.cpp window/theme.cpp
    window/widgets.cpp window/window.cpp)
target_link_libraries(atrium_window
    PUBLIC atrium_session
    PRIVATE Fontconfig::Fontconfig PkgConfig::imgui SDL2::SDL2)
