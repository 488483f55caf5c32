find_package(fmt REQUIRED)

add_executable(atrium-room-methods main.cpp)
target_include_directories(atrium-room-methods PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(atrium-room-methods PRIVATE atrium::plugin fmt::fmt)
add_dependencies(atrium-room-methods atrium_plugins)
