find_package(hwy 1.0 REQUIRED)
find_package(rapidcheck REQUIRED)

atrium_add_test(structures
    SOURCES
        collision_test.cpp
        culling_test.cpp
        layers_test.cpp
        nearby_test.cpp
        nearest_test.cpp
        object_tree_test.cpp
        oracle_test.cpp
        packets_test.cpp
        pairs_test.cpp
        properties_test.cpp
        rays_test.cpp
        settings_test.cpp
        shape_queries_test.cpp
        shrinking_test.cpp
        slanted_test.cpp
        snapshot_array_test.cpp
        top_speed_test.cpp
    LINK atrium::toolkit hwy::hwy rapidcheck)
