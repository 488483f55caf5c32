cmake_minimum_required(VERSION 3.25)
project(first_program LANGUAGES CXX)

# An installed Atrium; or with -DATRIUM_GIT=URL, one that is fetched and built along with this.
if(ATRIUM_GIT)
    include(FetchContent)
    FetchContent_Declare(atrium GIT_REPOSITORY ${ATRIUM_GIT} GIT_TAG main)
    FetchContent_MakeAvailable(atrium)
else()
    find_package(atrium 0.1 REQUIRED)
endif()

add_executable(first_program main.cpp)
target_link_libraries(first_program PRIVATE atrium::atrium)

enable_testing()
add_test(NAME first_program COMMAND first_program)
set_tests_properties(first_program PROPERTIES PASS_REGULAR_EXPRESSION
    "door at 2 m\n.*shut: 11[0-9.]* dB lost\n.*open: 0 dB lost")
