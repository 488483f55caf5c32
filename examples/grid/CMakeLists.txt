cmake_minimum_required(VERSION 3.25)
project(grid LANGUAGES CXX)

find_package(atrium 0.1 REQUIRED)

atrium_add_plugin(grid SOURCES grid.cpp LINK atrium::toolkit)

enable_testing()
add_test(NAME oracle COMMAND atrium::program check $<TARGET_FILE:atrium_grid>)
