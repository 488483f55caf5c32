if(NOT ATRIUM_AUDIO)
    return()
endif()

find_package(OpenAL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SndFile REQUIRED IMPORTED_TARGET sndfile)

atrium_add_plugin(audio
    SOURCES audio_plugin.cpp band_filter.cpp buffer_queue.cpp device.cpp field_voices.cpp
            head_responses.cpp mixer.cpp premix.cpp premixed_voice.cpp renderer.cpp
            reverb_bank.cpp reverb_effect.cpp reverb_model.cpp reverb_probe.cpp reverb_slot.cpp
            shared_state.cpp sound.cpp stream_reader.cpp voice.cpp voice_pool.cpp
    LINK atrium::audio atrium_sound_core OpenAL::OpenAL PkgConfig::SndFile)
target_compile_definitions(atrium_audio PRIVATE AL_ALEXT_PROTOTYPES)
