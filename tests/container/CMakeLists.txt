atrium_add_test(container
    SOURCES
        bindings_test.cpp
        configuration_test.cpp
        memory_test.cpp
        readers_test.cpp
        stores_test.cpp)
