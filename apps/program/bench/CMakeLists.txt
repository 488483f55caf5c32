# What `atrium bench` measures, and how `atrium tune` chooses from that.
find_package(fmt REQUIRED)

add_library(atrium_bench STATIC
    choice.cpp idle.cpp inventory.cpp measure.cpp replay.cpp report.cpp tune.cpp workload.cpp)
target_include_directories(atrium_bench PUBLIC ..)
target_link_libraries(atrium_bench PUBLIC atrium_scene atrium::plugin PRIVATE atrium_plan fmt::fmt)
