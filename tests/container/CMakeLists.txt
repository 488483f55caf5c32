atrium_add_test(container
    SOURCES
        bindings_test.cpp
        readers_test.cpp
        stores_test.cpp)
