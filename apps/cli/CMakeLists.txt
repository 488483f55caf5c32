find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

# What the commands do, for the program, the demo and the tests.
add_library(atrium_commands STATIC
    bake.cpp configure.cpp info.cpp listen.cpp map.cpp measuring.cpp output_file.cpp
    performance.cpp plugins.cpp progress.cpp query.cpp render.cpp request_lines.cpp sound_card.cpp
    trace_file.cpp wav_file.cpp)
target_include_directories(atrium_commands INTERFACE ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(atrium_commands
    PUBLIC atrium_bench atrium_plan atrium_scene atrium::collision_highlight atrium::ray_tracer
           fmt::fmt PkgConfig::sndfile
    PRIVATE PkgConfig::stb)

add_executable(atrium_program
    program/arguments.cpp program/main.cpp program/picture_commands.cpp program/scene_commands.cpp
    program/structure_commands.cpp)
add_executable(atrium::program ALIAS atrium_program)
set_target_properties(atrium_program PROPERTIES OUTPUT_NAME atrium)
target_compile_definitions(atrium_program PRIVATE ATRIUM_VERSION="${PROJECT_VERSION}")
# Optimising the parser of arguments would only slow the build.
target_compile_options(atrium_program PRIVATE -O0)
target_link_libraries(atrium_program PRIVATE atrium_check atrium_commands CLI11::CLI11)
if(ATRIUM_VIEWER)
    target_link_libraries(atrium_program PRIVATE atrium_window)
    target_compile_definitions(atrium_program PRIVATE ATRIUM_VIEWER)
endif()

# The program with every plugin. The demo wants it with only some.
add_custom_target(atrium_cli)
add_dependencies(atrium_cli atrium_program atrium_plugins)
