atrium_add_test(audio SOURCES direct_sound_test.cpp doorway_test.cpp open_air_test.cpp
                              output_test.cpp room_sound_test.cpp
                              sounds_test.cpp sources_test.cpp
                LINK atrium::audio)
atrium_add_test(live_audio CONCURRENT SOURCES live_test.cpp LINK atrium::audio)
