#include <numbers>

#include <gmock/gmock.h>

#include <atrium/acoustics.hpp>

#include "scenes.hpp"
#include "support/errors.hpp"

namespace atrium::testing {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

/// Concrete, the default material, is made to pass nothing.
class Diffraction : public ::testing::Test {
public:
    explicit Diffraction(const Value& config = default_config()) : world(config)
    {
        world.define("concrete", Material{.loss_db = {200, 200, 200}});
    }

    Propagation hear(const Vec3& source, const Vec3& listener)
    {
        world.build();
        world.settle();
        return acoustics.propagate({source}, {listener});
    }

    /// Two rooms, with a doorway between them from z = 1 to 1 + `width`.
    void add_two_rooms(float width)
    {
        add_room(world, {12, 3, 10}, {.loss_db = {200, 200, 200}});
        add_pierced_wall(world, 6, {0, 1}, {2.1F, 1 + width});
    }

    World world;
    Acoustics acoustics = world.query<Acoustics>();
};

TEST_F(Diffraction, FollowsMaekawasCurveInTheShadowOfABarrier)
{
    world.add({.mesh = box({-0.01F, -40, -40}, {0.01F, 0, 40})});
    for (const float depth : {0.8F, 1.5F, 2.5F}) {
        const Propagation heard = hear({-5, -depth, 0}, {5, -depth, 0});
        for (std::size_t band = 0; band < band_hertz.size(); ++band) {
            const float fresnel = 2 * (2 * std::hypot(5.0F, depth) - 10) * band_hertz[band] / 343;
            const float x = std::sqrt(2 * std::numbers::pi_v<float> * fresnel);
            EXPECT_NEAR(heard.loss_db[band], 5 + 20 * std::log10(x / std::tanh(x)), 1.5F);
        }
        EXPECT_LT(degrees_between(heard.direction, {-5, depth, 0}), 1);
        EXPECT_EQ(heard.paths[0].kind, PathKind::diffracted);
    }
}

TEST_F(Diffraction, HasNoStepWhereTheLineOfSightOnlyTouchesAFace)
{
    world.add({.mesh = box({0, -40, -40}, {0.1F, 40, 0})});
    for (const float z : {0.001F, 0.0F, -0.001F}) {
        EXPECT_LT(hear({-4, 0, 0}, {3, 0, z}).loss_db[2], 0.1F) << z;
    }
}

TEST_F(Diffraction, ANarrowGapPassesItsShareOfAnOpenDoor)
{
    add_two_rooms(0.1F);
    EXPECT_THAT(hear({3, 1, 1.05F}, {9, 1, 1.05F}).loss_db,
                Pointwise(FloatNear(0.1F), Bands{9.03F, 9.03F, 9.03F}));
}

TEST_F(Diffraction, ASmallHoleIsAGapToo)
{
    add_room(world, {24, 3, 10}, {.loss_db = {200, 200, 200}});
    for (const float side : {0.2F, 0.6F}) {
        const float x = 30 * side;
        add_pierced_wall(world, x, {1.1F, 1.1F}, {1.1F + side, 1.1F + side});
        EXPECT_NEAR(hear({x - 3, 1.2F, 1.2F}, {x + 3, 1.2F, 1.2F}).loss_db[1],
                    10 * std::log10(0.8F / side), 0.1F);
    }
}

TEST_F(Diffraction, TheSpaceBetweenTwoLowCratesIsNoGap)
{
    add_room(world, {12, 3, 10}, {});
    world.add({.mesh = box({5, 0, 4}, {5.5F, 0.6F, 4.5F})});
    world.add({.mesh = box({5, 0, 4.8F}, {5.5F, 0.6F, 5.3F})});
    EXPECT_EQ(hear({2, 0.4F, 4.65F}, {9, 0.4F, 4.65F}).loss_db[1], 0);
}

TEST_F(Diffraction, ACrackDoesNotHideAnOpenDoor)
{
    add_room(world, {12, 3, 10}, {.loss_db = {200, 200, 200}});
    world.add({.mesh = box({6, 0, 0}, {6.2F, 3, 5})});
    world.add({.mesh = box({6, 0, 5.002F}, {6.2F, 3, 6})});
    world.add({.mesh = box({6, 0, 7.5F}, {6.2F, 3, 10})});
    const Propagation heard = hear({2, 1, 5.001F}, {10, 1, 5.001F});
    EXPECT_LT(heard.loss_db[0], 12);
    EXPECT_LT(degrees_between(heard.direction, {-3.8F, 0, 1}), 3);
}

TEST_F(Diffraction, AShutDoorIsHeardOffTheStraightLine)
{
    add_two_rooms(1);
    const Vec3 source(2, 1.5F, 8);
    const Vec3 listener(9, 1.5F, 8);
    const Propagation open = hear(source, listener);
    world.add({.mesh = box({6.08F, 0, 1}, {6.125F, 2.1F, 2}), .material = "wood"});
    const Propagation shut = hear(source, listener);
    EXPECT_NEAR(shut.loss_db[1], open.loss_db[1] + 31, 0.5F);
    // The route through the rooms crosses the door nearer its middle than the open path does.
    EXPECT_LT(degrees_between(shut.direction, open.direction), 3);
}

TEST_F(Diffraction, FollowingAWalkGivesTheSettledAnswers)
{
    add_two_rooms(1);
    world.add({.mesh = box({8, 0, 4}, {8.4F, 3, 4.4F})});
    world.build();
    world.settle();
    auto follower = world.query<Acoustics>();
    const std::array sources{FollowedSource{7, {{4, 1.5F, 3}}}};
    std::array<Propagation, 1> heard;
    for (int step = 0; step < 120; ++step) {
        const Endpoint listener{{9.5F, 1.5F, 7 - 0.05F * static_cast<float>(step)}};
        follower.follow(sources, listener, 0.1F, heard);
        const Propagation settled = acoustics.propagate(sources[0].place, listener);
        EXPECT_THAT(heard[0].loss_db, Pointwise(FloatNear(0.5F), settled.loss_db)) << step;
    }
}

TEST_F(Diffraction, WithNoTimeAtAllACallStopsEarlyButSearchesStillEnd)
{
    add_two_rooms(0.45F);
    const Endpoint listener{{9.5F, 1.5F, 7}};
    const std::array sources{FollowedSource{1, {{4, 1.5F, 3}}}, FollowedSource{2, {{9, 1, 2}}},
                             FollowedSource{3, {{8, 2, 4}}}};
    const Bands settled_db = hear(sources[0].place.position, listener.position).loss_db;
    auto follower = world.query<Acoustics>();
    EXPECT_THAT([&] { follower.limit_time(-1); }, refuses("time limit"));
    follower.limit_time(0);
    std::array<Propagation, 3> heard;
    follower.follow(sources, listener, 0.1F, heard);
    EXPECT_TRUE(std::ranges::none_of(heard, &Propagation::is_pending));
    // The estimate charges nothing for a gap that is wider than a crack.
    ASSERT_LT(heard[0].loss_db[1], settled_db[1] - 1);
    for (int call = 0; call < 300; ++call) {
        follower.follow(sources, listener, 0.1F, heard);
    }
    EXPECT_THAT(heard[0].loss_db, Pointwise(FloatNear(0.5F), settled_db));

    const std::array before = heard;
    follower.follow(sources, {{9.5F, 1.5F, 7.1F}}, 1, heard);
    int updated = 0;
    for (std::size_t i = 0; i < heard.size(); ++i) {
        updated += heard[i].length != before[i].length ? 1 : 0;
    }
    // A search may end in the same call.
    EXPECT_THAT(updated, ::testing::AnyOf(1, 2));
}

TEST_F(Diffraction, WithNoTimeAtAllASoundStartsEvenAsADoorOpens)
{
    add_two_rooms(1);
    const ObjectId door = world.add({.mesh = box({6, 0, 1}, {6.2F, 2.1F, 2}), .role = Role::prop});
    world.build();
    world.settle();
    const Endpoint listener{{7, 1.5F, 1.5F}};
    const std::array sources{FollowedSource{1, {{5, 1.5F, 1.5F}}},
                             FollowedSource{2, {{4.5F, 1.5F, 1.5F}}},
                             FollowedSource{3, {{11, 1.5F, 9}}}};
    std::array<Propagation, 3> heard;
    for (int call = 0; call < 10; ++call) {
        acoustics.follow(std::span(sources).first(2), listener, 0.1F, std::span(heard).first(2));
    }
    world.remove(door);
    world.build();
    acoustics.limit_time(0);
    acoustics.follow(sources, listener, 0.1F, heard);
    EXPECT_FALSE(heard[2].is_pending());
}

TEST_F(Diffraction, ASourceIsFollowedWhileItsRoomsAreBeingMade)
{
    add_two_rooms(1);
    // With this, the world is too large for its rooms to be made at once.
    world.add({.mesh = Mesh::join(std::array{box({400, 0, 400}, {401, 1, 401}),
                                             box({-400, 0, -400}, {-399, 1, -399})})});
    world.build();
    world.settle();
    auto rooms = world.query<RegionLookup>();
    ASSERT_EQ(rooms.known().size(), 1);
    const std::array sources{FollowedSource{7, {{4, 1.5F, 3}}}};
    std::array<Propagation, 1> heard;
    for (int step = 0; step < 10; ++step) {
        const Endpoint listener{{9.5F, 1.5F, 7 - 0.05F * static_cast<float>(step)}};
        acoustics.follow(sources, listener, 0.1F, heard);
        EXPECT_LT(heard[0].loss_db[1], 40) << step;
        if (step == 0) {
            // Another thread's lookup makes them before any new snapshot says so.
            rooms.prepare(listener.position);
        } else if (step == 5) {
            world.settle();
        }
    }
    EXPECT_EQ(heard[0].room, rooms.at(sources[0].place.position).value_or(Region{}).id);
}

TEST_F(Diffraction, AHeavyDoorThatOpensIsFollowedWithinATenthOfASecond)
{
    add_two_rooms(1);
    const ObjectId door = world.add({.mesh = box({6, 0, 1}, {6.2F, 2.1F, 2})});
    world.build();
    world.settle();
    const std::array sources{FollowedSource{0, {{2, 1.5F, 8}}}};
    std::array<Propagation, 1> heard;
    const auto loss_after = [&](int frames) {
        for (int frame = 0; frame < frames; ++frame) {
            acoustics.follow(sources, {{9, 1.5F, 8}}, 1.0F / 60, heard);
        }
        return heard[0].loss_db[1];
    };
    EXPECT_EQ(loss_after(1), silence_db);
    world.remove(door);
    world.build();
    world.settle();
    EXPECT_LT(loss_after(6), 40);
}

TEST_F(Diffraction, ASourceWhoseRoomIsMergedAwayIsCulledNoLonger)
{
    add_room(world, {12, 3, 10}, {.loss_db = {200, 200, 200}});
    const ObjectId wall = world.add({.mesh = box({3, 0, 0}, {3.2F, 3, 10})});
    world.add({.mesh = box({6, 0, 4.5F}, {6.4F, 3, 5.5F}), .role = Role::prop});
    const std::array sources{FollowedSource{0, {{1.5F, 1.5F, 5}}}};
    std::array<Propagation, 1> heard;
    const auto loss_after = [&](int frames) {
        world.build();
        world.settle();
        for (int frame = 0; frame < frames; ++frame) {
            acoustics.follow(sources, {{9, 1.5F, 5}}, 1.0F / 60, heard);
        }
        return heard[0].loss_db[1];
    };
    EXPECT_EQ(loss_after(10), silence_db);
    world.remove(wall);
    EXPECT_LT(loss_after(6), 20);
}

class HalvedDiffraction : public Diffraction {
public:
    HalvedDiffraction()
        : Diffraction(config_with("acoustics", Value::map({{"diffraction_scale", 0.5}})))
    {
    }
};

TEST_F(HalvedDiffraction, HalvesTheLossOfAGap)
{
    add_two_rooms(0.1F);
    EXPECT_NEAR(hear({3, 1, 1.05F}, {9, 1, 1.05F}).loss_db[1], 4.5F, 0.1F);
}

} // namespace
} // namespace atrium::testing
