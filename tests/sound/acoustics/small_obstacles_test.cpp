#include <gmock/gmock.h>

#include <atrium/acoustics.hpp>

#include "scenes.hpp"

namespace atrium::testing {
namespace {

/// Concrete, the default material, is made to pass nothing.
class SmallObstacles : public ::testing::Test {
public:
    SmallObstacles() { world.define("concrete", Material{.loss_db = {200, 200, 200}}); }

    Bands loss(const Vec3& from, const Vec3& to)
    {
        world.build();
        return acoustics.propagate({from}, {to}).loss_db;
    }

    void add_hall() { add_room(world, {12, 3, 6}, {.loss_db = {200, 200, 200}}); }

    /// Adds copies of a bar across the hall, each an object of its own.
    void add_bars(const Mesh& bar, const Vec3& pitch)
    {
        for (Vec3 at(6, 0, 0); at.y() < 3 && at.z() < 6; at += pitch) {
            world.add({.mesh = bar, .position = at});
        }
    }

    /// Walks along the fence, straight behind it and obliquely, and then close to it.
    void expect_open_share(float share)
    {
        const float loss_db = -10 * std::log10(share);
        for (int step = 0; step < 8; ++step) {
            const Vec3 walked = Vec3(0, 0.011F, 0.023F) * static_cast<float>(step);
            for (const Bands& heard : {loss({3, 1.5F, 3.1F}, Vec3(9, 1.5F, 2) + walked),
                                       loss({4.5F, 1.3F, 0.7F}, Vec3(7.5F, 1.5F, 4.6F) + walked)}) {
                EXPECT_NEAR(heard[0], loss_db, 0.8F) << step;
                EXPECT_NEAR(heard[1], loss_db, 0.8F) << step;
            }
            EXPECT_LT(loss({3, 1.5F, 3.1F}, Vec3(6.35F, 1.5F, 2.5F) + walked)[1], loss_db + 0.8F);
        }
    }

    World world;
    Acoustics acoustics = world.query<Acoustics>();
};

TEST_F(SmallObstacles, SquareBarsPassTheirOpenShare)
{
    add_hall();
    add_bars(box({0, 0, 0}, {0.05F, 3, 0.05F}), {0, 0, 0.15F});
    expect_open_share(2.0F / 3);
}

TEST_F(SmallObstacles, OneFenceBehindAnotherTakesItsShareAgain)
{
    add_hall();
    add_bars(box({0, 0, 0}, {0.05F, 3, 0.05F}), {0, 0, 0.15F});
    add_bars(box({1, 0, 0}, {1.05F, 3, 0.05F}), {0, 0, 0.15F});
    EXPECT_NEAR(loss({3, 1.5F, 3.1F}, {9, 1.5F, 2})[0], -10 * std::log10(4.0F / 9), 0.3F);
}

TEST_F(SmallObstacles, RoundBarsPassTheirOpenShare)
{
    add_hall();
    add_bars(capsule(0.025F, {0, 3.1F, 0}), {0, 0, 0.1F});
    expect_open_share(0.5F);
}

TEST_F(SmallObstacles, TheSlitsBetweenBoardsOnRailsAddUp)
{
    add_hall();
    add_bars(box({0, 0, 0}, {0.02F, 3, 0.1F}), {0, 0, 0.12F});
    add_bars(box({0.02F, 0.1F, 0}, {0.06F, 0.15F, 6}), {0, 0.95F, 0});
    expect_open_share(0.95F / 6);
}

TEST_F(SmallObstacles, AGridPassesTheProductOfItsShares)
{
    add_hall();
    add_bars(box({0, 0, 0}, {0.05F, 3, 0.05F}), {0, 0, 0.15F});
    add_bars(box({0, 0, 0}, {0.05F, 0.05F, 6}), {0, 0.15F, 0});
    expect_open_share(4.0F / 9);
}

TEST_F(SmallObstacles, TheCrackBehindASlidingDoorDoesNotCountTheRoomBesideIt)
{
    add_room(world, {12, 3, 10}, {.loss_db = {200, 200, 200}});
    add_pierced_wall(world, 6, {0, 4}, {2.1F, 5});
    world.add({.mesh = box({6.21F, 0, 3.5F}, {6.26F, 3, 5.5F})});
    // The crack is an eightieth of a doorway.
    EXPECT_GT(loss({3, 1, 4.5F}, {9, 1, 4.5F})[0], 19);
}

TEST_F(SmallObstacles, TheBassClosesRightBehindATrunk)
{
    world.add({.mesh = box({-0.2F, -9, -0.2F}, {0.2F, 9, 0.2F})});
    const Vec3 source(-5, 0, 0);
    Bands last = loss(source, {0.5F, 0, 0});
    EXPECT_GT(last[2], 10);
    for (int step = 1; step <= 30; ++step) {
        const Vec3 listener(0.5F, 0, 0.01F * static_cast<float>(step));
        const Bands now = loss(source, listener);
        EXPECT_LT(now[0], 1.5F);
        EXPECT_THAT(now, ::testing::Pointwise(::testing::FloatNear(2), last)) << step;
        EXPECT_THAT(now, ::testing::Pointwise(::testing::FloatNear(0.1F), loss(listener, source)));
        last = now;
    }
}

TEST_F(SmallObstacles, ARailAboveAWallDoesNotExcuseTheWall)
{
    world.add({.mesh = box({-0.05F, -40, -40}, {0.05F, 0, 40})});
    const Bands bare = loss({-3, -1.5F, 0}, {3, -1.5F, 0});
    world.add({.mesh = box({-0.1F, 0.002F, -40}, {0.1F, 0.05F, 40})});
    world.add({.mesh = box({-0.02F, 0.1F, -40}, {0.02F, 0.14F, 40})});
    EXPECT_GT(loss({-3, -1.5F, 0}, {3, -1.5F, 0})[0], bare[0] - 0.3F);
}

TEST_F(SmallObstacles, TheCornerOfAHollowHouseIsNoPost)
{
    const Vec3 source(-1, 1.5F, 3);
    const Vec3 listener(0.5F, 1.5F, -0.3F);
    const ObjectId block = world.add({.mesh = box({-0.2F, -0.2F, -0.2F}, {8.2F, 9.2F, 8.2F})});
    const Bands solid = loss(source, listener);
    world.remove(block);
    add_room(world, {8, 9, 8}, {.loss_db = {200, 200, 200}});
    EXPECT_GT(solid[0], 2);
    EXPECT_THAT(loss(source, listener), ::testing::Pointwise(::testing::FloatNear(0.1F), solid));
}

} // namespace
} // namespace atrium::testing
