find_package(CLI11 REQUIRED)

atrium_add_folders(${CMAKE_CURRENT_SOURCE_DIR})

add_executable(atrium_program
    arguments.cpp main.cpp picture_commands.cpp scene_commands.cpp structure_commands.cpp)
add_executable(atrium::program ALIAS atrium_program)
set_target_properties(atrium_program PROPERTIES OUTPUT_NAME atrium)
target_compile_definitions(atrium_program PRIVATE ATRIUM_VERSION="${PROJECT_VERSION}")
# The parser of arguments needs no speed, and is slow to optimise. But the whole process uses its
# copies of the standard library's templates, so it must not go unoptimised.
target_compile_options(atrium_program PRIVATE -O1)
target_link_libraries(atrium_program PRIVATE atrium_check atrium_commands CLI11::CLI11)
if(ATRIUM_VIEWER)
    target_link_libraries(atrium_program PRIVATE atrium_window)
    target_compile_definitions(atrium_program PRIVATE ATRIUM_VIEWER)
endif()

# The program with every plugin. The demo wants it with only some.
add_custom_target(atrium_cli)
add_dependencies(atrium_cli atrium_program atrium_plugins)
