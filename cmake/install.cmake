# What `cmake --install` lays out, and the package that find_package(atrium) reads. The layout is
# the build folder's, and each part finds the others by a relative path, so the tree may be moved.

include(CMakePackageConfigHelpers)

# atrium_export(TARGET NAME)
# Installs TARGET as atrium::NAME, with the headers of its public include folder.
function(atrium_export target name)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS ${target} EXPORT atrium
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
    get_target_property(headers ${target} INTERFACE_INCLUDE_DIRECTORIES)
    if(headers)
        install(DIRECTORY ${headers}/ DESTINATION include)
        set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES
            "$<BUILD_INTERFACE:${headers}>;$<INSTALL_INTERFACE:include>")
    endif()
endfunction()

# atrium_find_kernel_from(TARGET FOLDER)
# Lets a TARGET that lies in this FOLDER of the build find libatrium.so, there and once installed.
function(atrium_find_kernel_from target folder)
    file(RELATIVE_PATH way ${folder} ${PROJECT_BINARY_DIR}/lib)
    set_target_properties(${target} PROPERTIES
        INSTALL_RPATH $ORIGIN/${way}
        INSTALL_RPATH_USE_LINK_PATH ON
        BUILD_WITH_INSTALL_RPATH ON)
endfunction()

atrium_export(atrium_kernel kernel)
atrium_export(atrium_queries atrium)
atrium_export(atrium_plugin plugin)
atrium_export(atrium_toolkit toolkit)
atrium_export(atrium_audio_api audio)
atrium_export(atrium_importers_api importers)
atrium_export(atrium_ray_tracer_api ray_tracer)
atrium_export(atrium_collision_highlight_api collision_highlight)
atrium_export(atrium_program program)
atrium_find_kernel_from(atrium_program ${PROJECT_BINARY_DIR}/bin)
set_target_properties(atrium_kernel PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

get_target_property(plugins atrium_plugins MANUALLY_ADDED_DEPENDENCIES)
foreach(plugin IN LISTS plugins)
    get_target_property(folder ${plugin} LIBRARY_OUTPUT_DIRECTORY)
    atrium_find_kernel_from(${plugin} ${folder})
    file(RELATIVE_PATH destination ${PROJECT_BINARY_DIR} ${folder})
    install(TARGETS ${plugin} LIBRARY DESTINATION ${destination})
endforeach()
install(FILES config/default.yaml DESTINATION lib/atrium)
install(FILES LICENSE DESTINATION share/doc/atrium)

write_basic_package_version_file(atrium-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT atrium NAMESPACE atrium:: FILE atrium-targets.cmake DESTINATION lib/cmake/atrium)
install(FILES cmake/atrium-config.cmake ${PROJECT_BINARY_DIR}/atrium-config-version.cmake
    DESTINATION lib/cmake/atrium)
