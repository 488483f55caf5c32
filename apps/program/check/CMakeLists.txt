add_library(atrium_check STATIC cases.cpp check.cpp)
target_include_directories(atrium_check PUBLIC ..)
target_link_libraries(atrium_check PUBLIC atrium::atrium PRIVATE atrium::plugin atrium_scene)
