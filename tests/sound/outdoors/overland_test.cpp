#include <atrium/terrain_path.hpp>

#include "land.hpp"
#include "sound/acoustics/scenes.hpp"

namespace atrium::testing {
namespace {

class Overland : public ::testing::Test {
public:
    Propagation hear(const Vec3& source, const Vec3& listener)
    {
        world.build();
        world.settle();
        return acoustics.propagate({source}, {listener});
    }

    /// The diffraction loss at 1 kHz of a route that bends at one point.
    static double barrier_db(const Vec3& source, const Vec3& edge, const Vec3& listener)
    {
        const double length = (source - edge).norm() + (listener - edge).norm();
        const double distance = (source - listener).norm();
        return 10 *
               std::log10(std::pow(length / distance, 2) * (1 + 40 * (length - distance) / 0.343));
    }

    World world;
    Acoustics acoustics = world.query<Acoustics>();
};

TEST_F(Overland, ARidgeMufflesNearAndFarSourcesAlikeWithNoStepBetween)
{
    add_ridge(world, 10);
    const Vec3 source(100, 1, 128);
    const Vec3 crest(128, 10, 128);
    for (const float x : {145.0F, 163.9F, 164.1F, 250.0F}) {
        const Vec3 ear(x, 1.5F, 128);
        const Propagation heard = hear(source, ear);
        EXPECT_NEAR(heard.loss_db[1], barrier_db(source, crest, ear), 0.2) << x;
        EXPECT_LT(degrees_between(heard.direction, crest - ear), 1);
        EXPECT_LT(degrees_between(heard.departure, crest - source), 1);
        EXPECT_NEAR(heard.length, (source - crest).norm() + (ear - crest).norm(), 0.1);
        ASSERT_EQ(heard.paths[0].points.size(), 3);
        EXPECT_LT((heard.paths[0].points[1] - crest).norm(), 0.05F);
        EXPECT_EQ(heard.paths[0].kind, PathKind::diffracted);
    }
    EXPECT_EQ(hear({140, 1, 0}, {250, 1.5F, 250}).loss_db, Bands{});
}

TEST_F(Overland, AFarSourceIsHeardFromTheFirstCallEvenAcrossKilometres)
{
    world.update(add_ridge(world, 10), {.scale = Vec3::Constant(40)});
    world.build();
    const std::array sources{FollowedSource{0, {{1000, 1, 5000}}, 60}};
    std::array<Propagation, 1> heard;
    acoustics.follow(sources, {{9000, 2, 5000}}, 0.01F, heard);
    EXPECT_NEAR(heard[0].loss_db[1],
                barrier_db({1000, 1, 5000}, {5120, 400, 5000}, {9000, 2, 5000}), 0.2);
}

TEST_F(Overland, AHutAtEitherEndAddsItsDoorway)
{
    add_ridge(world, 10);
    const ObjectId door = add_hut(world, {200, 0, 126});
    const Vec3 far(40, 1, 100);
    const Vec3 inside(202, 1.5F, 129);
    const float outside_db = hear(far, {198, 1.5F, 129}).loss_db[1];
    const float shut_db = hear(far, inside).loss_db[1];
    EXPECT_NEAR(hear(inside, far).loss_db[1], shut_db, 2);
    world.remove(door);
    const Propagation open = hear(far, inside);
    EXPECT_GT(open.loss_db[1], outside_db + 4);
    EXPECT_LT(open.loss_db[1], shut_db - 10);
    EXPECT_LT(degrees_between(open.direction, Vec3(201.5F, 1.6F, 126) - inside), 10);
    EXPECT_EQ(open.paths[0].points.back(), far);
    const Propagation back = hear(inside, far);
    EXPECT_NEAR(back.loss_db[1], open.loss_db[1], 0.5);
    EXPECT_LT(degrees_between(back.departure, open.direction), 3);
}

TEST_F(Overland, SoundGoesOverABuildingMidwayAndUnderABridge)
{
    add_ridge(world, 0);
    const ObjectId building = world.add({.mesh = box({128, 0, 0}, {128.1F, 8, 256})});
    const Vec3 source(20, 1, 128);
    const Vec3 ear(240, 1.5F, 128);
    EXPECT_NEAR(hear(source, ear).loss_db[1], barrier_db(source, {128, 8, 128}, ear), 0.2);
    world.update(building, {.position = Vec3(0, 5, 0)});
    EXPECT_EQ(hear(source, ear).loss_db[1], 0);
}

TEST_F(Overland, NoPathAmongMountainsIsLongerThanTheOneOverTheirTops)
{
    const auto mountains = [](float column, float row) { return 40 * (7 + hills(column, row)); };
    world.service<Terrains>().add({}, raster_of(129, 129, mountains), {25, 25});
    world.build();
    auto terrain = world.query<TerrainPath>();
    const auto standing_at = [&](float x, float z) {
        return Vec3(x, *terrain.height(x, z) + 2, z);
    };
    for (const float z : {310.0F, 1110.0F, 1910.0F, 2710.0F}) {
        const Vec3 source = standing_at(110, z);
        const Vec3 ear = standing_at(3090, 3200 - z);
        const float over_the_tops = terrain.taut(source, ear).length;
        const SoundPath path = hear(source, ear).paths[0];
        EXPECT_EQ(path.kind, PathKind::diffracted) << z;
        EXPECT_LT(path.length, over_the_tops + 0.5F) << z;
    }
}

TEST_F(Overland, AnEndJustUnderTheGroundIsOnIt)
{
    add_ridge(world, 0);
    EXPECT_EQ(hear({20, -0.3F, 20}, {30, 1.5F, 20}).loss_db[1], 0);
    EXPECT_EQ(hear({20, 1, 20}, {230, -0.3F, 20}).loss_db[1], 0);
}

} // namespace
} // namespace atrium::testing
