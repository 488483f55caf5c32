# The plot and the table of docs/sound.md.
add_executable(atrium-sound-figures main.cpp)
target_link_libraries(atrium-sound-figures PRIVATE atrium_commands)
add_dependencies(atrium-sound-figures atrium_plugins)
