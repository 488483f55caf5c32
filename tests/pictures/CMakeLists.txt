atrium_add_test(pictures CONCURRENT
    SOURCES highlight_test.cpp ray_tracer_test.cpp
    LINK atrium::collision_highlight atrium::ray_tracer)
