# What the sound plugins share. It is private: nothing of it is installed.
add_library(atrium_sound_core INTERFACE)
target_include_directories(atrium_sound_core INTERFACE include)
target_link_libraries(atrium_sound_core INTERFACE atrium::toolkit)
