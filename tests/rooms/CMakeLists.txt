atrium_add_test(rooms
    SOURCES
        apertures_test.cpp doorways_test.cpp edits_test.cpp enclosure_test.cpp flood_fill_test.cpp
        large_air_test.cpp memory_test.cpp on_demand_test.cpp plan_test.cpp random_edits_test.cpp
        regions_test.cpp buildings_test.cpp ground_test.cpp ways_test.cpp
        irndorfer/edits_test.cpp irndorfer/plan_test.cpp irndorfer/tree_test.cpp
    LINK atrium_irndorfer)
