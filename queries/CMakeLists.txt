# What an application links.
add_library(atrium_queries INTERFACE)
add_library(atrium::atrium ALIAS atrium_queries)
target_include_directories(atrium_queries INTERFACE include)
target_link_libraries(atrium_queries INTERFACE atrium_kernel)
