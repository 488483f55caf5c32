atrium_add_test(kernel
    SOURCES
        mesh_test.cpp
        messages_test.cpp
        objects_test.cpp
        plugins_test.cpp
        value_test.cpp)

# Libraries that a world must refuse, each for its own reason.
set(faulty_folder ${CMAKE_CURRENT_BINARY_DIR}/faulty)
foreach(fault old_abi other_library no_entry)
    add_library(${fault} MODULE faulty_library.cpp)
    target_compile_definitions(${fault} PRIVATE FAULT_${fault})
    set_target_properties(${fault} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${faulty_folder})
    add_dependencies(kernel_tests ${fault})
endforeach()
add_library(thrower MODULE throwing_plugin.cpp)
target_link_libraries(thrower PRIVATE atrium::plugin)
set_target_properties(thrower PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${faulty_folder})
add_dependencies(kernel_tests thrower)

target_compile_definitions(kernel_tests PRIVATE FAULTY_PLUGINS="${faulty_folder}")
