add_library(atrium_c SHARED
    acoustics.cpp audio.cpp queries.cpp shapes.cpp simulation.cpp status.cpp world.cpp)
add_library(atrium::c ALIAS atrium_c)
atrium_set_version(atrium_c)
target_compile_definitions(atrium_c PRIVATE ATRIUM_VERSION="${PROJECT_VERSION}")
target_include_directories(atrium_c PUBLIC include)
target_link_libraries(atrium_c PRIVATE atrium_scene)
target_link_options(atrium_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
