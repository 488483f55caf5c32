atrium_add_test(kernel
    SOURCES
        json_events_test.cpp
        mesh_test.cpp
        messages_test.cpp
        objects_test.cpp
        plugins_test.cpp
        primitives_test.cpp
        temporaries_test.cpp
        value_test.cpp
        versions_test.cpp)

# Libraries that a world must refuse, each for its own reason.
set(faulty_folder ${CMAKE_CURRENT_BINARY_DIR}/faulty)
foreach(fault old_abi other_library no_entry missing_symbol)
    add_library(${fault} MODULE faulty_library.cpp)
    target_compile_definitions(${fault} PRIVATE FAULT_${fault})
    set_target_properties(${fault} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${faulty_folder})
    add_dependencies(kernel_tests ${fault})
endforeach()
target_link_libraries(other_library PRIVATE atrium::plugin)
add_library(thrower MODULE throwing_plugin.cpp)
target_link_libraries(thrower PRIVATE atrium::plugin)
set_target_properties(thrower PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${faulty_folder})
add_dependencies(kernel_tests thrower)

target_compile_definitions(kernel_tests PRIVATE FAULTY_PLUGINS="${faulty_folder}")

# It has no run path, so that each test decides how the loader finds the kernel's library.
add_executable(wandering_host wandering_host.cpp)
target_link_libraries(wandering_host PRIVATE atrium::plugin)
set_target_properties(wandering_host PROPERTIES SKIP_BUILD_RPATH ON)
add_dependencies(kernel_tests wandering_host)

set(library libatrium.so.${PROJECT_VERSION_MAJOR})
set(links ${CMAKE_CURRENT_BINARY_DIR}/links)
# A folder that merely has the name of the plugins' folder must not be taken for it.
file(MAKE_DIRECTORY ${links}/atrium)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/lib/${library} ${links}/${library} SYMBOLIC)
file(RELATIVE_PATH relative_path ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_BINARY_DIR}/lib)
set(symbolic_link ${links})
set(relative_link links)
foreach(way relative_path symbolic_link relative_link)
    add_test(NAME Plugins.AreFoundAfterChdir.${way} COMMAND wandering_host)
    set_tests_properties(Plugins.AreFoundAfterChdir.${way} PROPERTIES
        ENVIRONMENT LD_LIBRARY_PATH=${${way}} LABELS kernel)
endforeach()
