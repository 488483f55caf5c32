atrium_add_test(rooms SOURCES apertures_test.cpp doorways_test.cpp edits_test.cpp flood_fill_test.cpp
                plan_test.cpp random_edits_test.cpp regions_test.cpp)
atrium_add_test(rooms_concurrent CONCURRENT SOURCES concurrent_test.cpp)
