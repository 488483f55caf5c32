cmake_minimum_required(VERSION 3.25)
project(atrium VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "One copy of a world's geometry, for every spatial question")

include(CMakeDependentOption)
option(ATRIUM_AUDIO "The audio plugin, which needs OpenAL and libsndfile" ON)
option(ATRIUM_IMPORTERS
    "The importers, which need assimp, Draco, meshoptimizer, minizip, Qhull, stb, pugixml, zlib and zstd"
    ON)
option(ATRIUM_C "The C interface" ON)
option(ATRIUM_PYTHON "The Python package, which needs pybind11" OFF)
cmake_dependent_option(ATRIUM_PROGRAM "`atrium` and the demo, which need CLI11, fmt and librsvg"
    ${PROJECT_IS_TOP_LEVEL} "ATRIUM_AUDIO;ATRIUM_IMPORTERS" OFF)
cmake_dependent_option(ATRIUM_VIEWER "`atrium view`, which needs SDL2 and Dear ImGui"
    ON ATRIUM_PROGRAM OFF)
cmake_dependent_option(ATRIUM_PEERS "The benchmark, which needs Bullet and FCL"
    OFF ATRIUM_PROGRAM OFF)
if(PROJECT_IS_TOP_LEVEL AND ATRIUM_PROGRAM)
    set(tests_by_default ON)
endif()
cmake_dependent_option(ATRIUM_TESTS "The tests" "${tests_by_default}"
    "ATRIUM_AUDIO;ATRIUM_IMPORTERS" OFF)
option(ATRIUM_FUZZ "The fuzzer, which needs Clang; see the `fuzz` preset" OFF)

include(cmake/targets.cmake)

enable_testing()

add_subdirectory(kernel)
add_subdirectory(queries)
add_subdirectory(cds_container)
add_subdirectory(plugins)
add_subdirectory(apps)

# Before the tests, whose plugins are not to be installed.
include(cmake/install.cmake)

if(ATRIUM_TESTS)
    add_subdirectory(tests)
elseif(ATRIUM_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
