find_package(OpenAL REQUIRED)

atrium_add_test(audio
    SOURCES direct_sound_test.cpp doorway_test.cpp field_sound_test.cpp open_air_test.cpp
            output_test.cpp room_sound_test.cpp sounds_test.cpp sources_test.cpp
    LINK atrium::audio atrium::importers OpenAL::OpenAL)
target_include_directories(audio_tests PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
target_compile_definitions(audio_tests PRIVATE AL_ALEXT_PROTOTYPES)
atrium_add_test(live_audio CONCURRENT SOURCES live_test.cpp LINK atrium::audio)

# The reverb by itself, built from the plugin's own sources.
find_package(PkgConfig REQUIRED)
pkg_check_modules(SndFile REQUIRED IMPORTED_TARGET sndfile)
set(reverb_sources device.cpp reverb_effect.cpp reverb_model.cpp reverb_probe.cpp reverb_slot.cpp
                   sound.cpp)
list(TRANSFORM reverb_sources PREPEND ${PROJECT_SOURCE_DIR}/plugins/audio/)
atrium_add_test(reverb_effect SOURCES reverb_effect_test.cpp ${reverb_sources}
                LINK atrium::audio OpenAL::OpenAL PkgConfig::SndFile)
target_include_directories(reverb_effect_tests PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
target_compile_definitions(reverb_effect_tests PRIVATE AL_ALEXT_PROTOTYPES)
