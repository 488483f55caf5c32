find_package(OpenAL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SndFile REQUIRED IMPORTED_TARGET sndfile)

# The simulation, which needs no audio library.
atrium_add_test(sound
    SOURCES
        acoustics/air_path_test.cpp
        acoustics/coupled_rooms_test.cpp
        acoustics/diffraction_test.cpp
        acoustics/hearing_test.cpp
        acoustics/layers_test.cpp
        acoustics/reverb_test.cpp
        acoustics/reverb_tracing_test.cpp
        acoustics/room_routes_test.cpp
        acoustics/rooms_test.cpp
        acoustics/seams_test.cpp
        acoustics/small_obstacles_test.cpp
        acoustics/transmission_test.cpp
        outdoors/ambience_test.cpp
        outdoors/bake_test.cpp
        outdoors/far_sound_test.cpp
        outdoors/foliage_test.cpp
        outdoors/reverb_map_test.cpp
        outdoors/overland_test.cpp
        outdoors/terrain_path_test.cpp
        outdoors/terrain_test.cpp
    LINK atrium_sound_core)

# The renderer. Its reverb is also tested by itself, built from the plugin's own sources.
set(reverb_sources device.cpp reverb_effect.cpp reverb_model.cpp reverb_probe.cpp reverb_slot.cpp
                   sound.cpp stream_reader.cpp)
list(TRANSFORM reverb_sources PREPEND ${PROJECT_SOURCE_DIR}/plugins/sound/audio/)
atrium_add_test(audio
    SOURCES
        ${reverb_sources}
        audio/direct_sound_test.cpp
        audio/doorway_test.cpp
        audio/field_sound_test.cpp
        audio/open_air_test.cpp
        audio/output_test.cpp
        audio/real_time_test.cpp
        audio/reverb_effect_test.cpp
        audio/room_sound_test.cpp
        audio/short_sound_test.cpp
        audio/simulation_test.cpp
        audio/sounds_test.cpp
        audio/sources_test.cpp
    LINK atrium_sound_core OpenAL::OpenAL PkgConfig::SndFile)
target_include_directories(audio_tests PRIVATE ${PROJECT_SOURCE_DIR}/plugins/sound)
target_compile_definitions(audio_tests PRIVATE AL_ALEXT_PROTOTYPES)
