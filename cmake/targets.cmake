# How Atrium's libraries, plugins and programs are built, and where they go.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# The kernel finds plugins in this folder, beside its own library.
# In the cache, so that a project that has fetched Atrium can add plugins of its own.
set(ATRIUM_PLUGIN_DIR ${PROJECT_BINARY_DIR}/lib/atrium CACHE INTERNAL "")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -fno-math-errno)

find_program(ATRIUM_CCACHE ccache)
if(ATRIUM_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${ATRIUM_CCACHE})
endif()

# Whatever makes a World depends on this.
add_custom_target(atrium_plugins)

# atrium_set_version(LIBRARY)
function(atrium_set_version library)
    set_target_properties(${library} PROPERTIES
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endfunction()

# atrium_add_plugin(NAME [FOLDER structures|standard] SOURCES file... [LINK library...])
# Makes the target atrium_NAME. Every world loads the plugins in `standard`; the rest load when
# they are named or first used.
function(atrium_add_plugin name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER" "SOURCES;LINK")
    add_library(atrium_${name} MODULE ${arg_SOURCES})
    target_link_libraries(atrium_${name} PRIVATE atrium::plugin ${arg_LINK})
    target_link_options(atrium_${name} PRIVATE LINKER:--as-needed)
    set_target_properties(atrium_${name} PROPERTIES
        OUTPUT_NAME ${name}
        LIBRARY_OUTPUT_DIRECTORY ${ATRIUM_PLUGIN_DIR}/${arg_FOLDER})
    add_dependencies(atrium_plugins atrium_${name})
endfunction()

# atrium_add_helper(NAME SOURCES file... [LINK library...])
# Makes a program for the importers to run a parser in. It has the kernel's headers but not its
# library, and is never sanitized, since a sanitizer does not fit under its cap on memory.
function(atrium_add_helper name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
    set(importers ${PROJECT_SOURCE_DIR}/plugins/importers)
    find_package(Eigen3 3.4 REQUIRED NO_MODULE)
    add_executable(${name} ${importers}/meshes/helper_process.cpp ${arg_SOURCES})
    target_include_directories(${name} PRIVATE ${importers} ${PROJECT_SOURCE_DIR}/kernel/include)
    target_link_libraries(${name} PRIVATE Eigen3::Eigen ${CMAKE_DL_LIBS} ${arg_LINK})
    target_compile_options(${name} PRIVATE -fno-sanitize=all)
    target_link_options(${name} PRIVATE -fno-sanitize=all LINKER:--as-needed)
endfunction()

option(ATRIUM_NATIVE_SIMD "Compile SIMD code for this processor alone, which builds faster" OFF)

# atrium_simd_sources(TARGET file...)
# Marks sources of TARGET that Highway includes again for each instruction set.
function(atrium_simd_sources target)
    find_package(hwy 1.0 REQUIRED)
    target_link_libraries(${target} PRIVATE hwy::hwy)
    target_include_directories(${target} PRIVATE .)
    # Vectors of no fixed size cannot be members of a struct, and SSSE3 and AVX3_DL would add only
    # to the time that this takes to compile. No wide vector is passed to a function that is not
    # inlined, so the warning about their ABI does not apply.
    set_source_files_properties(${ARGN} PROPERTIES
        SKIP_UNITY_BUILD_INCLUSION ON
        COMPILE_OPTIONS -Wno-psabi
        COMPILE_DEFINITIONS
        "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
    # With a sanitizer's checks inlined, each instruction set takes minutes to compile. The tuning
    # stays that of other builds: tuned for Zen 3, g++ 12 copies structs of vectors in pieces.
    if(ATRIUM_NATIVE_SIMD OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
        set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS
            -march=native -mtune=generic -DHWY_COMPILE_ONLY_STATIC)
    endif()
    if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
        set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS
            $<$<CXX_COMPILER_ID:GNU>:-fno-peel-loops>)
    endif()
endfunction()

# atrium_add_folders(PARENT)
# Adds each folder of PARENT that has a CMakeLists.txt, so a new plugin edits no other file.
function(atrium_add_folders parent)
    cmake_path(ABSOLUTE_PATH parent)
    file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory(${folder})
    endforeach()
endfunction()
