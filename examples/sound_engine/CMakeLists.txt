cmake_minimum_required(VERSION 3.25)
project(sound_engine LANGUAGES CXX)

find_package(atrium 0.1 REQUIRED)
find_package(Threads REQUIRED)

# Acoustics needs no audio library, and loads none.
add_executable(sound_engine main.cpp)
target_link_libraries(sound_engine PRIVATE atrium::atrium Threads::Threads)
