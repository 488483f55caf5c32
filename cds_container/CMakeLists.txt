# What a plugin links.
add_library(atrium_plugin INTERFACE)
add_library(atrium::plugin ALIAS atrium_plugin)
target_include_directories(atrium_plugin INTERFACE include)
target_link_libraries(atrium_plugin INTERFACE atrium::atrium)

find_package(Boost 1.74 REQUIRED)
find_package(TBB REQUIRED)

atrium_add_plugin(cds_container
    SOURCES
        src/registry.cpp
        src/active_queries.cpp
        src/change_list.cpp
        src/container.cpp
        src/edit_log.cpp
        src/running_stores.cpp
        src/structure_instance.cpp
        src/store_worker.cpp
        src/survey.cpp
    LINK atrium_kernel_internal Boost::headers TBB::tbb)
