cmake_minimum_required(VERSION 3.25)
project(atrium VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "One copy of a world's geometry, for every spatial question")

option(ATRIUM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ATRIUM_PEERS "Build atrium-peers, which needs Embree, Bullet and FCL" OFF)

include(cmake/targets.cmake)

enable_testing()

add_subdirectory(kernel)
add_subdirectory(queries)
add_subdirectory(cds_container)
add_subdirectory(plugins/toolkit)
atrium_add_folders(plugins EXCEPT toolkit)
atrium_add_folders(apps)
# The other examples are projects of their own, built against the installed package.
add_subdirectory(examples/first_program)

# Before the tests, whose plugins are not to be installed.
include(cmake/install.cmake)

if(ATRIUM_TESTS)
    add_subdirectory(tests)
endif()
