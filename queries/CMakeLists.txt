# What an application links.
add_library(atrium_queries INTERFACE)
add_library(atrium::atrium ALIAS atrium_queries)
target_include_directories(atrium_queries INTERFACE include)
target_link_libraries(atrium_queries INTERFACE atrium_kernel)

# What an application links in order to use a service. The libraries behind a service, such as
# OpenAL and assimp, stay inside its plugin.
foreach(service audio collision_highlight importers ray_tracer)
    add_library(atrium_${service}_api INTERFACE)
    add_library(atrium::${service} ALIAS atrium_${service}_api)
    target_link_libraries(atrium_${service}_api INTERFACE atrium::atrium)
endforeach()
