# What find_package(atrium) reads, once Atrium is installed.

include(CMakeFindDependencyMacro)
find_dependency(Eigen3 3.4 NO_MODULE)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/atrium-targets.cmake)

# atrium_add_plugin(NAME SOURCES file... [LINK library...])
# Makes the target atrium_NAME, which builds libNAME.so.
function(atrium_add_plugin name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
    if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
        message(FATAL_ERROR "Usage: atrium_add_plugin(NAME SOURCES file... [LINK library...])")
    endif()
    add_library(atrium_${name} MODULE ${arg_SOURCES})
    target_link_libraries(atrium_${name} PRIVATE atrium::plugin ${arg_LINK})
    # Hidden, so that plugins built with different versions of the toolkit each keep their own.
    set_target_properties(atrium_${name} PROPERTIES
        OUTPUT_NAME ${name}
        CXX_VISIBILITY_PRESET hidden
        VISIBILITY_INLINES_HIDDEN ON)
endfunction()
