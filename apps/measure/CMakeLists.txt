find_package(fmt REQUIRED)

# The timer, the table printer and the scenes that the measuring programs share.
add_library(atrium_measure STATIC models.cpp motion.cpp scenes.cpp table.cpp)
target_include_directories(atrium_measure PUBLIC .. ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(atrium_measure PUBLIC atrium::plugin fmt::fmt)

add_executable(atrium-room-methods room_methods.cpp)
target_link_libraries(atrium-room-methods PRIVATE atrium_measure)
add_dependencies(atrium-room-methods atrium_plugins)

add_executable(atrium-sound-figures sound_figures.cpp)
target_link_libraries(atrium-sound-figures PRIVATE atrium_commands atrium_measure)
add_dependencies(atrium-sound-figures atrium_plugins)

if(ATRIUM_PEERS)
    add_subdirectory(peers)
endif()
