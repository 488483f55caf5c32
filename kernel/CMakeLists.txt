find_package(Boost 1.74 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp 0.7 REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

add_library(atrium_kernel SHARED
    src/block_pool.cpp
    src/fields.cpp
    src/frame.cpp
    src/json_events.cpp
    src/mesh.cpp
    src/message_bus.cpp
    src/object.cpp
    src/pending_frame.cpp
    src/platform.cpp
    src/plugin_host.cpp
    src/primitives.cpp
    src/query.cpp
    src/resources.cpp
    src/snapshot_feed.cpp
    src/text.cpp
    src/value.cpp
    src/world.cpp
    src/yaml_reader.cpp)
set_target_properties(atrium_kernel PROPERTIES OUTPUT_NAME atrium)
atrium_set_version(atrium_kernel)
target_compile_features(atrium_kernel PUBLIC cxx_std_20)
target_compile_definitions(atrium_kernel PRIVATE BOOST_DLL_USE_STD_FS)
# Lets the kernel inline its own exported functions, such as those of Value.
target_compile_options(atrium_kernel PRIVATE -fno-semantic-interposition)
target_include_directories(atrium_kernel PUBLIC include PRIVATE internal)
target_link_libraries(atrium_kernel
    PUBLIC Eigen3::Eigen Threads::Threads
    PRIVATE Boost::headers PkgConfig::utf8proc yaml-cpp ${CMAKE_DL_LIBS})

# What the kernel and the container alone say to each other.
add_library(atrium_kernel_internal INTERFACE)
target_include_directories(atrium_kernel_internal INTERFACE internal)

configure_file(${PROJECT_SOURCE_DIR}/config/default.yaml ${ATRIUM_PLUGIN_DIR}/default.yaml COPYONLY)
