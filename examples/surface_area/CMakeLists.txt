cmake_minimum_required(VERSION 3.25)
project(surface_area LANGUAGES CXX)

find_package(atrium 0.1 REQUIRED)

atrium_add_plugin(surface_area SOURCES surface_area.cpp LINK atrium::toolkit)

# An application needs only the query's header. Its configuration loads the plugin.
add_executable(measure measure.cpp)
target_link_libraries(measure PRIVATE atrium::atrium)
