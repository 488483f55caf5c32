#include <iostream>

#include <atrium/acoustics.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/world.hpp>

int main()
{
    atrium::World world;
    const auto door = world.add({.mesh = atrium::box({2, 0, 0}, {2.05, 2, 1}), .material = "wood"});
    world.build();

    const atrium::Vec3 ear(0, 1.5, 0.5);
    auto rays = world.query<atrium::RayShooting>();
    if (const auto hit = rays.closest(ear, {1, 0, 0})) {
        std::cout << "door at " << hit->distance << " m\n";
    }

    const atrium::Vec3 radio(4, 1.5, 0.5);
    auto acoustics = world.query<atrium::Acoustics>();
    std::cout << "shut: " << acoustics.propagate({radio}, {ear}).loss_db[1] << " dB lost\n";
    world.update(door, {.position = atrium::Vec3(0, 0, 1)});
    world.build();
    std::cout << "open: " << acoustics.propagate({radio}, {ear}).loss_db[1] << " dB lost\n";
}
