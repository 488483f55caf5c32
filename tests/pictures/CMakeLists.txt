atrium_add_test(pictures
    SOURCES highlight_test.cpp ray_tracer_test.cpp
    LINK atrium::collision_highlight atrium::ray_tracer)
