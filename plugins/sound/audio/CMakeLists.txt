if(NOT ATRIUM_AUDIO)
    return()
endif()

find_package(OpenAL REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SndFile REQUIRED IMPORTED_TARGET sndfile)

atrium_add_plugin(audio
    SOURCES audio_plugin.cpp band_filter.cpp source.cpp device.cpp echo_effect.cpp field_simulation.cpp
            field_voices.cpp mixer.cpp renderer.cpp buffer_queue.cpp reverb_bank.cpp reverb_effect.cpp
            reverb_model.cpp reverb_probe.cpp reverb_slot.cpp simulation.cpp sound.cpp shared_state.cpp
            voice.cpp voice_pool.cpp
    LINK atrium::audio OpenAL::OpenAL PkgConfig::SndFile Threads::Threads)
target_compile_definitions(atrium_audio PRIVATE AL_ALEXT_PROTOTYPES)
