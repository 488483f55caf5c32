find_package(hwy 1.0 REQUIRED)

atrium_add_test(structures
    SOURCES
        collision_test.cpp
        layers_test.cpp
        nearby_test.cpp
        oracle_test.cpp
        rays_test.cpp
    LINK atrium::toolkit hwy::hwy)
