find_package(CLI11 REQUIRED)

add_executable(atrium-reports
    cores.cpp fields.cpp growth.cpp handle.cpp main.cpp rooms.cpp sound.cpp sound_doors.cpp
    sound_hearing.cpp sound_levels.cpp sound_reverb.cpp sound_slices.cpp structures.cpp terrain.cpp
    walk.cpp)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
target_link_libraries(atrium-reports PRIVATE
    atrium_bvh_routines atrium_commands atrium_measure CLI11::CLI11)
add_dependencies(atrium-reports atrium_plugins)
if(ATRIUM_VIEWER)
    target_sources(atrium-reports PRIVATE viewer.cpp)
    target_link_libraries(atrium-reports PRIVATE atrium_window)
    target_compile_definitions(atrium-reports PRIVATE ATRIUM_VIEWER)
endif()
