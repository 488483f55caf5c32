// Asks the new query from C++. Run it in this folder.

#include <iostream>

#include <atrium/error.hpp>
#include <atrium/world.hpp>

#include "surface_area.hpp"

int main()
{
    try {
        auto world = atrium::World::from_config("config.yaml");
        world.add({.mesh = atrium::box({0, 0, 0}, {1, 2, 3}), .material = "wood"});
        world.build();

        auto areas = world.query<example::SurfaceArea>();
        for (const auto& [material, square_metres] : areas.within({.radius = 10})) {
            std::cout << areas.frame().material_name(material) << ": " << square_metres << " m2\n";
        }
    } catch (const atrium::Error& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
