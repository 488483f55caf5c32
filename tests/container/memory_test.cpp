#include <algorithm>
#include <optional>

#include <gtest/gtest.h>

#include <atrium/ray_shooting.hpp>

#include "spy.hpp"
#include "support/memory.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

/// A world whose structure holds nothing, so that all its memory is the kernel's and container's.
class WorldMemory : public ::testing::Test {
public:
    WorldMemory()
    {
        static_cast<void>(world.query<RayShooting>());
        spy.last_changes.reserve(ids.size());
        at_start = megabytes_in_use();
    }

    void fill()
    {
        for (std::size_t i = 0; i < ids.size(); ++i) {
            ids[i] =
                world.add({.name = "a prop with a long name, " + std::to_string(i), .mesh = mesh});
        }
    }
    void remove_all_but_every(std::size_t step)
    {
        for (std::size_t i = 0; i < ids.size(); ++i) {
            if ((i + 1) % step != 0) {
                world.remove(ids[i]);
            }
        }
    }
    void remove_all() { remove_all_but_every(ids.size() + 1); }
    [[nodiscard]] double megabytes() const { return megabytes_in_use() - at_start; }

    Spy spy;
    World world = spied_on(spy, "RayShooting: spy");
    Mesh mesh = cube();
    std::vector<ObjectId> ids = std::vector<ObjectId>(30'000);
    double at_start = 0;
};

TEST_F(WorldMemory, IsGivenBackWhenTheWorldIsEmptied)
{
    for (int round = 0; round < 2; ++round) {
        fill();
        world.build();
        EXPECT_GT(megabytes(), 8);
        remove_all();
        world.build();
        EXPECT_LT(megabytes(), 0.1);
    }
}

TEST_F(WorldMemory, IsGivenBackByObjectsThatNoBuildSaw)
{
    fill();
    remove_all();
    world.build();
    EXPECT_LT(megabytes(), 0.1);
}

TEST_F(WorldMemory, IsGivenBackAroundScatteredSurvivors)
{
    fill();
    world.build();
    const double full = megabytes();
    remove_all_but_every(1000);
    world.build();
    EXPECT_LT(megabytes(), full / 10);
    EXPECT_EQ(frame_of(world.snapshot()).object_count(), 30U);
    EXPECT_EQ(world.find("a prop with a long name, 999")->id, ids[999]);
}

TEST_F(WorldMemory, IsHeldByASnapshotOnlyWhileThatLives)
{
    fill();
    world.build();
    std::optional<Snapshot> kept = world.snapshot();
    remove_all();
    world.build();
    EXPECT_EQ(kept->frame().find(ids[12345])->name, "a prop with a long name, 12345");
    kept.reset();
    world.build();
    EXPECT_LT(megabytes(), 0.1);
}

TEST_F(WorldMemory, IsHeldByACopyOfAnObjectOnlyForItsNameAndMesh)
{
    fill();
    Object copy = *world.find(ids[7]);
    const Object first = copy;
    copy = *world.find(ids[8]);
    remove_all();
    world.build();
    EXPECT_LT(megabytes(), 0.1);
    EXPECT_EQ(first.name, "a prop with a long name, 7");
    EXPECT_EQ(copy.name, "a prop with a long name, 8");
    EXPECT_EQ(copy.mesh.triangle_count(), 12U);
}

TEST_F(WorldMemory, IsKeptForFramesThatMoveEverything)
{
    std::ranges::generate(ids, [&] { return world.add({.mesh = mesh}); });
    world.build();
    const double still = megabytes();
    const auto move_all = [&] {
        for (const ObjectId id : ids) {
            world.update(id, {.position = Vec3::Ones()});
        }
    };
    std::optional<Snapshot> reader;
    for (int frame = 0; frame < 4; ++frame) {
        move_all();
        reader = world.snapshot();
        world.build();
    }
    // Not even a frame in which nothing moves gives up the room that the next one will need.
    reader.reset();
    world.build();
    const double steady = megabytes();
    EXPECT_GT(steady, still + 8);
    move_all();
    EXPECT_LT(megabytes(), steady + 0.1);
}

} // namespace
} // namespace atrium::testing
