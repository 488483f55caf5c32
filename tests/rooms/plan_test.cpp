#include "site.hpp"

namespace atrium::testing {
namespace {

TEST(Plans, PartRoomsAtADoorwayAndMeasureAreasAndWidths)
{
    for (const float degrees : {0.0F, 30.0F, 113.0F}) {
        SCOPED_TRACE(degrees);
        Site site("quadtree");
        site.turn = rotation_from_degrees({0, degrees, 0});
        site.two_rooms_with_a_doorway();
        site.commit();
        EXPECT_EQ(site.lookup->plan_height(), 1.5F);
        EXPECT_EQ(site.room_count(), 2);
        EXPECT_THAT(site.at(west).area, about(20));
        EXPECT_EQ(site.at(west).volume, 0);
        EXPECT_EQ(site.at({2, 90, 2}).id, site.at(west).id);
        EXPECT_EQ(site.at({5.1F, 1, 0.5F}).id, no_region);
        for (const Region& region : site.lookup->all()) {
            EXPECT_EQ(site.lookup->at(region.point)->id, region.id);
        }

        const auto ways = site.open_ways(west, east);
        ASSERT_EQ(ways.size(), 1);
        EXPECT_THAT(ways[0].area, about(1));
        EXPECT_EQ(ways[0].center.y(), 1.5F);
        ASSERT_EQ(ways[0].outline.size(), 2);
        EXPECT_THAT((ways[0].outline[0] - ways[0].outline[1]).norm(), about(1));
    }
}

TEST(Plans, KeepAHallWithWideBaysWhole)
{
    Site site("quadtree");
    site.shell({0, 0, 0}, {30, 3, 18});
    for (const float x : {6.0F, 12.0F, 18.0F, 24.0F}) {
        for (const float z : {6.0F, 12.0F}) {
            site.block({x - 0.25F, 0, z - 0.25F}, {x + 0.25F, 3, z + 0.25F});
        }
    }
    site.commit();
    EXPECT_EQ(site.room_count(), 1);
}

TEST(Plans, AreCutAtTheirHeightOnAnyStructure)
{
    for (const auto& [settings, rooms] :
         {std::pair("{plan_height: 1}", 1), std::pair("{plan_height: 0.5}", 2),
          std::pair("{plan_height: 9}", 0)}) {
        Site site("bvh", settings);
        site.shell({0, 0, 0}, {11, 3, 4});
        site.block({5, 0, 0}, {5.5F, 1, 4});
        site.commit();
        EXPECT_EQ(site.room_count(), rooms) << settings;
    }
}

TEST(Plans, NeedNoFloorOrRoofAndCountEmptySpace)
{
    Site site("quadtree");
    const auto sides = site.shell({0, 0, 0}, {300, 3, 200});
    site.world.remove(sides[2]);
    site.world.remove(sides[3]);
    site.commit();
    EXPECT_EQ(site.room_count(), 1);
    EXPECT_THAT(site.at({150, 0, 100}).area, about(60000, 0.001F));
    const auto walls = site.search->of(site.at(west).id);
    ASSERT_EQ(walls.size(), 4);
    EXPECT_THAT(walls[0].area, about(300));
}

TEST(Plans, AnswerWithAnAreaByName)
{
    Site site("quadtree");
    site.two_rooms();
    site.commit();
    const Value answer = site.world.query("RegionLookup")(Value::map({{"point", west}}));
    EXPECT_NEAR(answer.find("region")->find("area")->number(), 20, 0.1);
    EXPECT_EQ(answer.find("region")->find("volume"), nullptr);
}

} // namespace
} // namespace atrium::testing
