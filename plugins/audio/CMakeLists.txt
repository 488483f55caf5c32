# What a game links in order to use <atrium/audio.hpp>. OpenAL stays inside the plugin.
add_library(atrium_audio_api INTERFACE)
add_library(atrium::audio ALIAS atrium_audio_api)
target_include_directories(atrium_audio_api INTERFACE include)
target_link_libraries(atrium_audio_api INTERFACE atrium::atrium)
