# Not the first on the PATH, which may be a version manager's and lack the system's NumPy. Give
# Python3_EXECUTABLE for another.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED)

set(package lib/python3/dist-packages/atrium)
pybind11_add_module(atrium_python NO_EXTRAS
    batch_arguments.cpp batches.cpp meshes.cpp method.cpp module.cpp results.cpp shapes.cpp
    shared_world.cpp values.cpp)
target_compile_definitions(atrium_python PRIVATE ATRIUM_VERSION="${PROJECT_VERSION}")
target_link_libraries(atrium_python PRIVATE atrium_scene atrium::plugin)
# The kernel is beside the module in a wheel, and otherwise in the tree's own lib.
set_target_properties(atrium_python PROPERTIES
    OUTPUT_NAME _atrium
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${package}
    INSTALL_RPATH "$ORIGIN/lib;$ORIGIN/../../.."
    BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(atrium_python atrium_plugins)
install(TARGETS atrium_python LIBRARY DESTINATION ${package})

foreach(file __init__.py _atrium.pyi py.typed)
    configure_file(atrium/${file} ${PROJECT_BINARY_DIR}/${package}/${file} COPYONLY)
    install(FILES atrium/${file} DESTINATION ${package})
endforeach()
