atrium_add_test(scene SOURCES json_test.cpp scene_test.cpp LINK atrium_scene atrium::importers)
