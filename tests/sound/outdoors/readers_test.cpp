#include <atomic>
#include <thread>

#include <atrium/container.hpp>
#include <atrium/ray_shooting.hpp>

#include "land.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

TEST(OutdoorReaders, HearFieldsWhileTheLandIsEdited)
{
    World world(all_on("octree"));
    auto& terrains = world.service<Terrains>();
    const ObjectId land = terrains.add(
        {}, raster_of(161, 161, [](float /*column*/, float /*row*/) { return 3.0F; }), {2, 2});
    SoundFields& fields = add_field(world, "fire");
    fields.paint("fire", {.from = {50, 50}, .radius = 20}, 1);
    world.build();
    std::atomic<int> answers = 0;
    const auto read = [&](Ambience ambience) {
        for (int i = 0; i < 20; ++i, ++answers) {
            for (const Emitter& emitter :
                 ambience.emitters({{10.0F * static_cast<float>(i), 5, 150}})) {
                EXPECT_NEAR(emitter.position.y(), 3, 0.01F);
            }
        }
    };
    const std::jthread one(read, world.query<Ambience>());
    const std::jthread other(read, world.query<Ambience>());
    for (int frame = 0; answers < 40; ++frame) {
        terrains.set(land, frame % 100, 40, {1, 1, {3.005F}});
        fields.paint("fire", {.from = {static_cast<float>(frame % 100), 80}, .radius = 3}, 1);
        world.build();
    }
}

TEST(OutdoorReaders, ShareTheTreeThatOneOfThemBuilds)
{
    World world(all_on("octree"));
    world.service<Terrains>().add(
        {}, raster_of(161, 161, [](float /*column*/, float /*row*/) { return 3.0F; }), {2, 2});
    world.build();
    const auto shoot = [](RayShooting rays, int count) {
        for (int i = 0; i < count; ++i) {
            const Vec3 above(static_cast<float>(i % 60) + 0.3F, 5, 20.6F);
            EXPECT_EQ(rays.closest(above, -Vec3::UnitY()).value_or(Hit{}).distance, 2);
        }
    };
    const auto bytes_after = [&](int count) {
        {
            const std::jthread one(shoot, world.query<RayShooting>(), count);
            const std::jthread other(shoot, world.query<RayShooting>(), count);
        }
        return world.service<Container>().report().front().bytes;
    };
    const auto held = world.query<RayShooting>();
    const std::size_t without_tree = bytes_after(100);
    EXPECT_GT(bytes_after(10'000), without_tree);
}

} // namespace
} // namespace atrium::testing
