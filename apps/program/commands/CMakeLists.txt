find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

# What the commands do, for the program, the demo and the tests.
add_library(atrium_commands STATIC
    bake.cpp configure.cpp info.cpp listen.cpp map.cpp measuring.cpp output_file.cpp
    scene_playback.cpp plugins.cpp progress.cpp query.cpp render.cpp request_lines.cpp sound_card.cpp
    surface_list.cpp trace_file.cpp wav_file.cpp)
target_include_directories(atrium_commands INTERFACE ..)
target_link_libraries(atrium_commands
    PUBLIC atrium_bench atrium_plan atrium_scene atrium::collision_highlight atrium::ray_tracer
           fmt::fmt PkgConfig::sndfile
    PRIVATE PkgConfig::stb)
