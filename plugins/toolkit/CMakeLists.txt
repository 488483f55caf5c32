add_library(atrium_toolkit STATIC
    src/matter.cpp
    src/part_index.cpp
    src/ray_hits.cpp
    src/search.cpp
    src/triangle_geometry.cpp)
add_library(atrium::toolkit ALIAS atrium_toolkit)
target_include_directories(atrium_toolkit PUBLIC include)
target_link_libraries(atrium_toolkit PUBLIC atrium::plugin)
