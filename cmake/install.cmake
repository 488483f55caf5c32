# What `cmake --install` lays out, and the package that find_package(atrium) reads. The layout is
# the build folder's, and each part finds the others by a relative path, so the tree may be moved.

include(CMakePackageConfigHelpers)

# atrium_export(TARGET NAME)
# Installs TARGET as atrium::NAME, with the headers of its include folder. Those in an `internal`
# folder are left out, and those in a `detail` folder are installed but private.
function(atrium_export target name)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS ${target} EXPORT atrium
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
    get_target_property(headers ${target} INTERFACE_INCLUDE_DIRECTORIES)
    if(headers)
        install(DIRECTORY ${headers}/ DESTINATION include PATTERN internal EXCLUDE)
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
atrium_export(atrium_scene_api scene)
set_target_properties(atrium_kernel PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set(pkg_config_files atrium.pc atrium-scene.pc)
if(ATRIUM_C)
    atrium_export(atrium_c c)
    atrium_find_kernel_from(atrium_c ${PROJECT_BINARY_DIR}/lib)
    list(APPEND pkg_config_files atrium-c.pc)
endif()
if(ATRIUM_PROGRAM)
    atrium_export(atrium_program program)
    install(TARGETS atrium-demo RUNTIME DESTINATION bin)
    atrium_find_kernel_from(atrium_program ${PROJECT_BINARY_DIR}/bin)
    atrium_find_kernel_from(atrium-demo ${PROJECT_BINARY_DIR}/bin)
endif()
foreach(file IN LISTS pkg_config_files)
    configure_file(cmake/${file}.in ${file} @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${file} DESTINATION lib/pkgconfig)
endforeach()

get_target_property(plugins atrium_plugins MANUALLY_ADDED_DEPENDENCIES)
foreach(plugin IN LISTS plugins)
    get_target_property(folder ${plugin} LIBRARY_OUTPUT_DIRECTORY)
    atrium_find_kernel_from(${plugin} ${folder})
    file(RELATIVE_PATH destination ${PROJECT_BINARY_DIR} ${folder})
    install(TARGETS ${plugin} LIBRARY DESTINATION ${destination})
endforeach()
if(ATRIUM_IMPORTERS)
    set_target_properties(atrium-assimp PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS atrium-assimp RUNTIME DESTINATION lib/atrium)
endif()
install(FILES config/default.yaml DESTINATION lib/atrium)
install(FILES LICENSE README.md CHANGELOG.md CONTRIBUTING.md DESTINATION share/doc/atrium)
install(FILES cmake/packages.sh DESTINATION share/doc/atrium/cmake)
install(DIRECTORY config docs examples DESTINATION share/doc/atrium PATTERN build EXCLUDE)

write_basic_package_version_file(atrium-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT atrium NAMESPACE atrium:: FILE atrium-targets.cmake DESTINATION lib/cmake/atrium)
install(FILES cmake/atrium-config.cmake ${PROJECT_BINARY_DIR}/atrium-config-version.cmake
    DESTINATION lib/cmake/atrium)

# `cpack` in the build folder makes a Debian package of all that.
if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The Atrium project")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev, fonts-dejavu-core")
    if(ATRIUM_PYTHON)
        set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-numpy)
    endif()
    include(CPack)
endif()
