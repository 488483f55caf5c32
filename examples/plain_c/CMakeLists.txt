cmake_minimum_required(VERSION 3.25)
project(plain_c LANGUAGES C)

find_package(atrium 0.1 REQUIRED)

add_executable(plain_c main.c)
target_link_libraries(plain_c PRIVATE atrium::c m)
