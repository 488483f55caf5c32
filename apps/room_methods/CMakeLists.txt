find_package(fmt REQUIRED)

# The plan, for the program and the tests.
add_library(atrium_eighteen_walls INTERFACE)
target_include_directories(atrium_eighteen_walls INTERFACE ${PROJECT_SOURCE_DIR}/apps)

add_executable(atrium-room-methods main.cpp)
target_link_libraries(atrium-room-methods PRIVATE atrium::plugin atrium_eighteen_walls fmt::fmt)
add_dependencies(atrium-room-methods atrium_plugins)
