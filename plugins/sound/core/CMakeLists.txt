# What the sound plugins share. It is private: nothing of it is installed.
add_library(atrium_sound_core STATIC
    src/diffraction.cpp src/field.cpp src/ground.cpp src/seams.cpp src/strength_map.cpp
    src/heeded.cpp src/nearest_air.cpp src/world_bounds.cpp)
target_include_directories(atrium_sound_core PUBLIC include)
target_link_libraries(atrium_sound_core PUBLIC atrium::toolkit)
