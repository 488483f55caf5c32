atrium_add_test(outdoors
    SOURCES ambience_test.cpp bake_test.cpp overland_test.cpp terrain_path_test.cpp terrain_test.cpp
    LINK atrium::importers)
target_include_directories(outdoors_tests PRIVATE ${PROJECT_SOURCE_DIR}/apps)
atrium_add_test(outdoor_readers CONCURRENT SOURCES readers_test.cpp LINK atrium::importers)
