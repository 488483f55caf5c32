#include <random>

#include "site.hpp"
#include "support/errors.hpp"

namespace atrium::testing {
namespace {

TEST(Regions, AnEmptyWorldIsAllOutside)
{
    Site site;
    site.commit();
    EXPECT_EQ(site.room_count(), 0);
    EXPECT_TRUE(site.at(west).outside);
    EXPECT_TRUE(site.at({3e38F, 0, 0}).outside);
    EXPECT_EQ(site.at({infinity, 0, 0}).id, no_region);
    EXPECT_FALSE(site.lookup->find(no_region));
}

TEST(Regions, AreListedWithVolumeBoundsAndAPoint)
{
    Site site;
    site.two_rooms();
    site.commit();
    const auto listed = site.lookup->all();
    const std::vector all(listed.begin(), listed.end());
    ASSERT_EQ(all.size(), 3);
    EXPECT_TRUE(all[0].outside);
    for (const Region& region : all) {
        EXPECT_EQ(site.at(region.point).id, region.id);
    }
    const Region room = site.at(east);
    EXPECT_THAT(room.volume, about(72, 0.002F));
    EXPECT_LT((room.bounds.min() - Vec3(5.2F, 0, 0)).cwiseAbs().maxCoeff(), 0.126F);
    EXPECT_LT((room.bounds.max() - Vec3(11.2F, 3, 4)).cwiseAbs().maxCoeff(), 0.126F);

    const std::vector<Vec3> points{west, {5.1F, 1, 1}, east, outdoors};
    std::vector<RegionId> ids(points.size());
    site.lookup->at(points, ids);
    EXPECT_THAT(ids, ::testing::ElementsAre(site.at(west).id, no_region, room.id, all[0].id));
}

void expect_exact_beside_thin_walls(Site& site)
{
    const RegionId first = site.at(west).id;
    const RegionId second = site.at(east).id;
    const RegionId outside = site.at(outdoors).id;
    for (const float y : {0.001F, 1.37F, 2.999F}) {
        for (const float z : {0.001F, 2.21F, 3.999F}) {
            std::vector<RegionId> across;
            for (const float x : {-0.021F, -0.01F, 0.001F, 4.999F, 5.01F, 5.021F}) {
                across.push_back(site.at({x, y, z}).id);
            }
            EXPECT_EQ(across, (std::vector{outside, no_region, first, first, no_region, second}));
        }
    }
}

TEST(Regions, ThinWallsSealAtAnyAngleAndLookupsAreExact)
{
    std::mt19937 random(1);
    std::uniform_real_distribution<float> any(-180, 180);
    for (int trial = 0; trial < 12; ++trial) {
        SCOPED_TRACE(trial);
        Site site;
        const float tilt = trial % 2 == 0 ? 0 : 1;
        site.turn = rotation_from_degrees({tilt * any(random), any(random), tilt * any(random)});
        site.shift = {any(random), any(random), any(random)};
        site.two_rooms(0.02F);
        site.commit();
        ASSERT_EQ(site.room_count(), 2);
        EXPECT_THAT(site.at(west).volume, about(60));
        EXPECT_THAT(site.at(east).volume, about(72));
        expect_exact_beside_thin_walls(site);
    }
}

TEST(Regions, SheetsSealAndTakeNoSpace)
{
    Site site;
    site.turn = rotation_from_degrees({0, 30, 0});
    site.add({.mesh = box({0, 0, 0}, {11, 3, 4}), .solid = false});
    site.add({.mesh = quad({5, 0, 0}, {0, 3, 0}, {0, 0, 1.7F})});
    site.add({.mesh = quad({5, 0, 1.7F}, {0, 0, 2.3F}, {0, 3, 0})});
    site.commit();
    EXPECT_EQ(site.room_count(), 2);
    EXPECT_THAT(site.at({4.999F, 1, 1}).volume, about(60));
    EXPECT_THAT(site.at({5.001F, 1, 1}).volume, about(72));
}

TEST(Regions, AnInwardLevelHasRockBetweenItsRooms)
{
    Site site;
    site.add({.mesh = Mesh::join(std::vector{inward_box({0, 0, 0}, {5, 3, 4}),
                                             inward_box({30, 0, 0}, {50, 20, 21})})});
    site.commit();
    EXPECT_EQ(site.room_count(), 2);
    EXPECT_THAT(site.at(west).volume, about(60));
    EXPECT_THAT(site.at({40, 10, 10}).volume, about(8400));
    EXPECT_EQ(site.at({18, 1, 2}).id, no_region);
    EXPECT_TRUE(site.at(outdoors).outside);
}

TEST(Regions, TheHollowOfAnUnclosedWallIsMatter)
{
    for (const float degrees : {0.0F, 25.0F}) {
        Site site;
        site.turn = rotation_from_degrees({0, degrees, 0});
        site.shell({0, 0, 0}, {12, 3, 4});
        site.add({.mesh = box_open_toward({5, 0, 0}, {6, 3, 4}, -Vec3::UnitY())});
        site.add({.mesh = box_open_toward({1, 0, 1}, {3, 2, 3}, Vec3::UnitY())});
        site.commit();
        EXPECT_EQ(site.room_count(), 2);
        EXPECT_EQ(site.at({5.5F, 1, 2}).id, no_region);
        EXPECT_THAT(site.at({4, 1, 2}).volume, about(60 - 8));
        EXPECT_THAT(site.at(east).volume, about(72));
    }
}

TEST(Regions, AHallCountsTheEmptySpaceInIt)
{
    Site site;
    site.shell({0, 0, 0}, {40, 50, 20});
    site.shell({18, 13, 8}, {22, 16, 12});
    site.commit();
    EXPECT_EQ(site.room_count(), 2);
    EXPECT_THAT(site.at({9, 22, 10}).volume, about(40000 - 4.4F * 3.4F * 4.4F, 0.001F));
    EXPECT_THAT(site.at({20, 14, 10}).volume, about(48));
}

TEST(Regions, AnyMissingSideOpensARoomToTheOutside)
{
    for (const float size : {2.0F, 14.0F}) {
        for (int side = 0; side < 6; ++side) {
            Site site;
            site.world.remove(site.shell({1, 1, 1}, Vec3::Constant(1 + size))[side]);
            site.commit();
            EXPECT_EQ(site.room_count(), 0) << side;
            EXPECT_TRUE(site.at({2, 2, 2}).outside) << side;
        }
    }
}

TEST(Regions, PropsShapeNothing)
{
    Site site;
    site.two_rooms();
    site.add({.mesh = box({2, 0, 0}, {3, 3, 4}), .role = Role::prop});
    site.commit();
    EXPECT_EQ(site.room_count(), 2);
    EXPECT_THAT(site.at(west).volume, about(60));
}

TEST(Regions, AnAirObjectPartsAHallAndItsInsideJoinsARoom)
{
    for (const float thickness : {0.02F, 0.2F, 1.0F}) {
        Site site;
        site.turn = rotation_from_degrees({0, 20, 0});
        site.shell({0, 0, 0}, {12, 3, 4});
        site.block({5, 0, 0}, {5 + thickness, 3, 4}, "air");
        site.commit();
        EXPECT_EQ(site.room_count(), 2);
        EXPECT_THAT(site.at(west).volume + site.at(east).volume, about(144));
        EXPECT_THAT(site.at({5 + thickness / 2, 0.001F, 0.001F}).id,
                    ::testing::AnyOf(site.at(west).id, site.at(east).id));
    }
}

TEST(Regions, TerrainFloorsARoomButMakesNoneAlone)
{
    Site site;
    site.add(
        {.mesh = quad({-9000, 0, -9000}, {0, 0, 18000}, {18000, 0, 0}), .role = Role::terrain});
    site.world.remove(site.shell({0, -1, 0}, {30, 12, 20})[2]);
    site.add({.mesh = box({5, -9, 5}, {9, -5, 9}), .role = Role::terrain, .solid = false});
    site.commit();
    EXPECT_EQ(site.room_count(), 1);
    EXPECT_THAT(site.at({15, 0.001F, 10}).volume, about(7200));
    EXPECT_TRUE(site.at({15, -0.001F, 10}).outside);
    EXPECT_TRUE(site.at({7, -7, 7}).outside);
}

// The ground alone would be a hundred times the limit, if it cost anything.
TEST(Regions, OpenGroundCostsNothing)
{
    Site site;
    site.turn = rotation_from_degrees({3, 40, 0});
    site.block({-9000, -5, -9000}, {9000, -0.5F, 9000});
    site.block({-9000, -0.5F, -9000}, {9000, 0, 9000}, "grass");
    site.world.remove(site.shell({0, 0, 0}, {5, 3, 4})[2]);
    site.commit();
    EXPECT_EQ(site.room_count(), 1);
    EXPECT_THAT(site.at(west).volume, about(60));
    EXPECT_TRUE(site.at({700, 1, 700}).outside);
    EXPECT_EQ(site.at({700, -1, 700}).id, no_region);
}

TEST(Regions, BuildingsMayStandKilometresApart)
{
    Site site;
    site.two_rooms();
    site.turn = rotation_from_degrees({0, 30, 0});
    site.shift = {30000, 0, 0};
    site.two_rooms();
    site.commit();
    EXPECT_EQ(site.room_count(), 4);
    EXPECT_THAT(site.at(east).volume, about(72));
    EXPECT_TRUE(site.lookup->at({15000, 1, 2})->outside);
}

TEST(Regions, PocketsAreFoundButNotListed)
{
    Site site;
    site.two_rooms();
    site.shell({1, 1, 1}, {1.75F, 1.75F, 1.75F}, 0.02F);
    site.commit();
    EXPECT_EQ(site.room_count(), 2);
    const Region pocket = site.at({1.4F, 1.4F, 1.4F});
    EXPECT_THAT(pocket.volume, about(0.42F));
    EXPECT_TRUE(site.lookup->find(pocket.id));
}

TEST(Regions, APointAmongManyFacesGetsTheAirThatItSees)
{
    Site site;
    site.two_rooms();
    // Slats hide the nearest cells, and leave only a way out at each end.
    for (int slat = 0; slat < 20; ++slat) {
        const float x = 4.5F + 0.02F * static_cast<float>(slat);
        site.block({x, 0, 1}, {x + 0.01F, 3, 1.5F});
    }
    site.shell({4.4F, 1, 2.5F}, {4.9F, 1.5F, 3}, 0.01F);
    site.commit();
    EXPECT_EQ(site.at({4.875F, 1.3F, 1.25F}).id, site.at(west).id);
    EXPECT_EQ(site.at({4.995F, 1.3F, 1.25F}).id, site.at(west).id);
    EXPECT_THAT(site.at({4.899F, 1.3F, 2.7F}).volume, about(0.125F));
}

TEST(Regions, MatterThatNoLinkCrossesIsStillMatter)
{
    Site site;
    site.two_rooms();
    site.block({2.02F, 1.02F, 2.02F}, {2.04F, 1.04F, 2.04F});
    site.add({.mesh = Mesh::join(std::vector{inward_box({20, 0, 0}, {24, 3, 4}),
                                             inward_box({20, 0, 5}, {21, 1, 6})})});
    site.commit();
    EXPECT_EQ(site.at({2.03F, 1.03F, 2.03F}).id, no_region);
    EXPECT_EQ(site.at({2.05F, 1.03F, 2.03F}).id, site.at(west).id);
    // The rock around an inward mesh ends at no face.
    EXPECT_EQ(site.at({23.999F, 2, 5.5F}).id, no_region);
    EXPECT_TRUE(site.at({24.001F, 2, 5.5F}).outside);
}

TEST(Regions, ASharpCornerBelongsToItsRoom)
{
    Site site;
    site.turn = rotation_from_degrees({0, 37, 0});
    site.shell({0, 0, 0}, {10, 3, 4});
    site.add({.mesh = quad({0, 0, 0}, {10, 0, 3}, {0, 3, 0})});
    site.commit();
    const RegionId wedge = site.at({9, 1, 1}).id;
    for (int i = 1; i < 100; ++i) {
        const float x = 0.02F * static_cast<float>(i);
        EXPECT_EQ(site.at({x, 1, 0.15F * x}).id, wedge) << x;
    }
}

TEST(Regions, CellSizeDecidesWhichHolesLeak)
{
    for (const auto& [settings, ways] : {std::pair("{}", 0), std::pair("{cell_size: 0.08}", 1)}) {
        Site site("bvh", settings);
        site.shell({0, 0, 0}, {4, 2, 2});
        site.pierced_wall({2, 0, 0}, {2.2F, 2, 2}, {0, 0.3F}, {0.1F, 0.4F});
        site.commit();
        EXPECT_EQ(site.open_ways({1, 1, 1}, {3, 1, 1}).size(), ways);
    }
}

TEST(Regions, TooManyCellsAreRefused)
{
    EXPECT_THAT([] { Site("bvh", "{cell_size: 0.00001}"); }, refuses("cell_size"));
    Site site;
    site.shell({0, 0, 0}, {1e6F, 50, 1e6F}, 1);
    site.commit();
    EXPECT_THAT([&] { static_cast<void>(site.room_count()); }, refuses("cell_size", "250 mm"));
}

} // namespace
} // namespace atrium::testing
