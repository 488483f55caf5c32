#include <iostream>

#include <atrium/ray_shooting.hpp>
#include <atrium/scene.hpp>

int main(int argc, char** argv)
{
    try {
        atrium::World world;
        atrium::Scene level(world, argc > 1 ? argv[1] : "level.yaml");
        std::cout << level.objects().size() << " objects\n";

        const atrium::SceneListener player = level.listener().value_or(atrium::SceneListener());
        auto rays = world.query<atrium::RayShooting>();
        const auto look = [&](const char* when) {
            if (const auto hit = rays.closest(player.position, player.facing)) {
                std::cout << when << world.find(hit->object)->name << " at " << hit->distance
                          << " m\n";
            } else {
                std::cout << when << "nothing\n";
            }
        };
        look("at the start: ");

        // The level's timeline slides the door open after one second.
        for (int frame = 0; frame < 120; ++frame) {
            level.advance(1.0F / 60);
            world.build(1.0F / 60);
        }
        look("after 2 s: ");

        level.unload();
        look("unloaded: ");
    } catch (const atrium::Error& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
