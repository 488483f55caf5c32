// Rooms on and under the ground, which is a surface, with or without the role `terrain`.

#include "site.hpp"

namespace atrium::testing {
namespace {

/// A surface from -40 to 40 m along x and z, whose height depends on x.
Mesh ground_of(const auto& height)
{
    std::vector<Mesh> strips;
    for (int step = -10; step < 10; ++step) {
        const float x = 4 * static_cast<float>(step);
        strips.push_back(quad({x, height(x), -40}, {0, 0, 80}, {4, height(x + 4) - height(x), 0}));
    }
    return Mesh::join(strips);
}

Mesh level_ground(float height)
{
    return ground_of([=](float /*x*/) { return height; });
}

float closed_area_between(Site& site, const Vec3& here, RegionId to)
{
    float area = 0;
    for (const Aperture& aperture : site.search->around(site.placed(here))) {
        area += !aperture.open && aperture.to == to ? aperture.area : 0;
    }
    return area;
}

RegionId outside_of(Site& site)
{
    return site.lookup->all().front().id;
}

TEST(Ground, ThatComesUpThroughAFloorMakesNoRoomUnderIt)
{
    // With its role it comes up by as much as 2 m. Without, over 1.3 m would make an attic.
    for (unsigned seed = 0; seed < 10; ++seed) {
        Site site;
        place_at_random(site, seed);
        const float slope = 0.04F * static_cast<float>(seed % 6 + 1);
        site.add({.mesh = ground_of([&](float x) { return slope * (x - 3); }),
                  .role = seed < 6 ? Role::terrain : Role::architecture});
        site.two_rooms_with_a_doorway();
        site.commit();
        EXPECT_EQ(site.room_count(), 2) << seed;
    }
}

TEST(Ground, ThatIsOneMeshWithTheHouseMakesNoRoomUnderIt)
{
    for (unsigned seed = 0; seed < 4; ++seed) {
        Site site;
        place_at_random(site, seed);
        const std::array pieces{ground_of([](float x) { return (x - 3) / 5; }),
                                box({-0.2F, -0.2F, -0.2F}, {8.2F, 2.8F, 6.2F}),
                                inward_box({0, 0, 0}, {8, 2.6F, 6})};
        site.add({.mesh = Mesh::join(pieces)});
        site.commit();
        EXPECT_EQ(site.room_count(), 1) << seed;
        EXPECT_THAT(site.at({2, 1.5F, 3}).volume, about(124.8F - 15)) << seed;
    }
}

TEST(Ground, ARoofOfOneSideOverACrouchingHeightIsNoGround)
{
    for (unsigned seed = 0; seed < 4; ++seed) {
        Site site;
        place_at_random(site, seed);
        site.world.remove(site.shell({0, 0, 0}, {3, 1.6F, 2})[3]);
        site.add({.mesh = quad({-1, 1.6F, -1}, {0, 0, 4}, {5, 0, 0})});
        site.commit();
        EXPECT_THAT(site.at({1, 0.5F, 1}).volume, about(9.6F)) << seed;
    }
}

TEST(Ground, ALowRoofThatIsNotSolidIsNoGround)
{
    Site site;
    site.world.remove(site.shell({0, 0, 0}, {3, 1.2F, 2})[3]);
    site.add({.mesh = quad({-1, 1.2F, -1}, {0, 0, 4}, {5, 0, 0}), .solid = false});
    site.commit();
    EXPECT_THAT(site.at({1, 0.5F, 1}).volume, about(7.2F));
}

// Rays hit the ground there, and no way leads round it.
TEST(Ground, ThatSpansACellarIsAWallBetweenTwoRooms)
{
    for (unsigned seed = 0; seed < 6; ++seed) {
        Site site;
        place_at_random(site, seed);
        site.add({.mesh = ground_of([](float x) { return x / 3; }),
                  .role = seed % 2 == 0 ? Role::terrain : Role::architecture});
        site.shell({0, 0, 0}, {7.2F, 2.4F, 6});
        site.commit();
        const Vec3 over(1, 1.5F, 3);
        const Vec3 under(6, 1, 3);
        EXPECT_EQ(site.room_count(), 2) << seed;
        EXPECT_THAT(site.at(over).volume, about(51.84F, 0.04F)) << seed;
        EXPECT_THAT(site.at(under).volume, about(51.84F, 0.04F)) << seed;
        EXPECT_THAT(site.open_ways(over, under), ::testing::IsEmpty()) << seed;
        EXPECT_THAT(closed_area_between(site, over, site.at(under).id), about(45.5F, 0.15F));
    }
}

TEST(Ground, ACellarIsARoomAndItsBuriedWallsAreNoApertures)
{
    Site site;
    site.turn = rotation_from_degrees({0, 20, 0});
    site.add({.mesh = level_ground(-0.35F), .role = Role::terrain});
    site.shell({0, 0, 0}, {10, 3, 8});
    site.shell({0, -2.5F, 0}, {10, -0.2F, 8});
    site.commit();
    const Vec3 cellar(5, -1.5F, 4);
    ASSERT_FALSE(site.at(cellar).outside);
    EXPECT_THAT(site.at(cellar).volume, about(80 * 2.15F));
    EXPECT_EQ(closed_area_between(site, cellar, outside_of(site)), 0);
    EXPECT_THAT(closed_area_between(site, west, outside_of(site)), about(80 + 36 * 3, 0.1F));
}

TEST(Ground, ThePartOfACellarThatLiesInASlopeIsNotTheOutside)
{
    Site site;
    site.add({.mesh = ground_of([](float x) { return x / 3; }), .role = Role::terrain});
    site.shell({0, 0, 0}, {8, 2.4F, 6});
    site.commit();
    const Region back = site.at({7, 1.5F, 3});
    EXPECT_FALSE(back.outside);
    EXPECT_GT(back.volume, 50);
}

TEST(Ground, RoomsInsideAHillAreFoundAndTheHillIsMatter)
{
    Site site;
    site.add({.mesh = ground_of([](float x) { return 20 - x * x / 50; }), .role = Role::terrain});
    site.two_rooms();
    site.commit();
    EXPECT_EQ(site.room_count(), 2);
    EXPECT_THAT(site.at(west).volume, about(60));
    EXPECT_EQ(site.at({0.001F, 0.001F, 0.001F}).id, site.at(west).id);
    EXPECT_EQ(site.at({2, 6, 2}).id, no_region);
    EXPECT_EQ(site.at({-20, 6, 2}).id, no_region);
    EXPECT_THAT(closed_area_between(site, west, site.at(east).id), about(12, 0.1F));
    EXPECT_EQ(closed_area_between(site, west, outside_of(site)), 0);
}

TEST(Ground, ThatMovesFarAboveBuriesAndBaresWalls)
{
    Site site;
    site.shell({0, 0, 0}, {5, 3, 4});
    site.commit();
    const float bare = closed_area_between(site, west, outside_of(site));
    EXPECT_THAT(bare, about(94, 0.1F));
    const ObjectId ground = site.add({.mesh = level_ground(30), .role = Role::terrain});
    site.commit();
    EXPECT_EQ(closed_area_between(site, west, outside_of(site)), 0);
    site.world.remove(ground);
    site.commit();
    EXPECT_EQ(closed_area_between(site, west, outside_of(site)), bare);
}

TEST(Ground, ACaveOfTerrainIsARoomOnceADoorShutsIt)
{
    Site site;
    site.turn = rotation_from_degrees({0, 20, 0});
    site.add({.mesh = inside_out(box_open_toward({0, 0, 0}, {30, 3, 4}, -Vec3::UnitX())),
              .role = Role::terrain});
    site.commit();
    EXPECT_EQ(site.room_count(), 0);
    site.block({1, -0.1F, -0.1F}, {1.1F, 3.1F, 4.1F}, "wood");
    site.commit();
    EXPECT_THAT(site.at({20, 1, 2}).volume, about(28.9F * 12));
}

} // namespace
} // namespace atrium::testing
