#include <numbers>

#include "site.hpp"

namespace atrium::testing {
namespace {

/// The area that an outline encloses, which is negative if it runs the wrong way round.
float enclosed_area(const Aperture& aperture)
{
    float area = 0;
    for (std::size_t i = 0; i < aperture.outline.size(); ++i) {
        const Vec3 from = aperture.outline[i] - aperture.center;
        const Vec3 to = aperture.outline[(i + 1) % aperture.outline.size()] - aperture.center;
        area += from.cross(to).dot(aperture.normal) / 2;
    }
    return area;
}

class AnyPlacement : public ::testing::TestWithParam<unsigned> {
protected:
    AnyPlacement() { place_at_random(site, GetParam()); }

    void expect_opening(const Vec3& here, const Vec3& there, const Vec3& centre, float area)
    {
        const auto ways = site.open_ways(here, there);
        ASSERT_EQ(ways.size(), 1);
        EXPECT_THAT(ways[0].area, about(area, 0.03F));
        EXPECT_THAT(enclosed_area(ways[0]), about(area, 0.03F));
        EXPECT_LT((ways[0].center - site.placed(centre)).norm(), 0.11F);
        const Vec3 way = site.turn * Vec3::UnitX() * (there.x() > here.x() ? 1 : -1);
        EXPECT_GT(ways[0].normal.dot(way), 0.999F);
    }

    Site site;
};

TEST_P(AnyPlacement, ADoorwayPartsTwoRoomsAndIsMeasuredToItsJambs)
{
    const float wall = std::array{0.2F, 0.02F, 0.3F}[GetParam() % 3];
    site.two_rooms_with_a_doorway(wall);
    site.commit();
    EXPECT_EQ(site.room_count(), 2);
    EXPECT_THAT(site.at(west).volume, about(60));
    EXPECT_THAT(site.at(east).volume, about(72));
    expect_opening(west, east, {5 + wall / 2, 1, 2}, 2);
    expect_opening(east, west, {5 + wall / 2, 1, 2}, 2);
}

TEST_P(AnyPlacement, AnOpenWindowLeadsOutsideAndIsListedFromThere)
{
    site.world.remove(site.shell({0, 0, 0}, {5, 3, 4})[0]);
    site.pierced_wall({-0.2F, -0.2F, -0.2F}, {0, 3.2F, 4.2F}, {1, 1.25F}, {2.25F, 2.75F});
    site.commit();
    EXPECT_THAT(site.at(west).volume, about(60));
    expect_opening(west, outdoors, {-0.1F, 1.625F, 2}, 1.875F);
    expect_opening(outdoors, west, {-0.1F, 1.625F, 2}, 1.875F);
}

TEST_P(AnyPlacement, BendsAndPillarsPartNothing)
{
    site.shell({0, 0, 0}, {10, 3, 10});
    site.block({4, 0, 4}, {10, 3, 10});
    site.shell({12, 0, 0}, {28, 4, 12});
    for (const float x : {16.0F, 20.0F, 24.0F}) {
        for (const float z : {4.0F, 8.0F}) {
            site.block({x - 0.3F, 0, z - 0.3F}, {x + 0.3F, 4, z + 0.3F});
        }
    }
    site.commit();
    EXPECT_EQ(site.room_count(), 2);
    EXPECT_THAT(site.at({2, 1, 2}).volume, about(192));
    EXPECT_THAT(site.at({14, 1, 2}).volume, about(759));
}

TEST_P(AnyPlacement, ACorridorIsOneRoomAndEachOfficeAnother)
{
    site.shell({0, 0, 0}, {6, 2.7F, 16.6F});
    for (int i = 0; i < 4; ++i) {
        const float z = 4.2F * static_cast<float>(i);
        site.pierced_wall({1.8F, 0, z}, {2, 2.7F, z + 4}, {0, z + 1.5F}, {2.1F, z + 2.4F});
        site.block({1.8F, 0, z + 4}, {6, 2.7F, z + 4.2F});
    }
    site.commit();
    EXPECT_EQ(site.room_count(), 5);
    for (int i = 0; i < 4; ++i) {
        const float z = 4.2F * static_cast<float>(i);
        expect_opening({0.9F, 1, 8}, {4, 1, z + 2}, {1.9F, 1.05F, z + 1.95F}, 1.89F);
    }
}

TEST_P(AnyPlacement, AStairwellPartsTwoStoreys)
{
    site.shell({0, 0, 0}, {8, 6.2F, 6});
    site.block({0, 3, 0}, {4, 3.2F, 6});
    site.block({7, 3, 0}, {8, 3.2F, 6});
    site.block({4, 3, 1.25F}, {7, 3.2F, 6});
    for (int i = 0; i < 15; ++i) {
        const auto step = static_cast<float>(i);
        site.block({2.5F + 0.3F * step, 0, 0}, {2.8F + 0.3F * step, 0.2F * step + 0.2F, 1.25F});
    }
    site.commit();
    EXPECT_EQ(site.room_count(), 2);
    EXPECT_EQ(site.open_ways({3, 1.5F, 4}, {3, 4.7F, 4}).size(), 1);
}

TEST_P(AnyPlacement, ACorridorThatRunsRoundABlockIsOneRoom)
{
    site.shell({0, 0, 0}, {12, 2.5F, 12});
    site.block({2, 0, 2}, {10, 2.5F, 10});
    site.commit();
    EXPECT_EQ(site.room_count(), 1);
}

TEST_P(AnyPlacement, DoorsPartRoomsFromACorridorLittleWiderThanThey)
{
    site.shell({0, 0, 0}, {5.1F, 2.5F, 8});
    for (const float z : {0.0F, 4.0F}) {
        site.pierced_wall({1, 0, z}, {1.1F, 2.5F, z + 4}, {0, z + 1}, {2.05F, z + 1.8F});
    }
    site.block({1.1F, 0, 4}, {5.1F, 2.5F, 4.1F});
    site.commit();
    EXPECT_EQ(site.room_count(), 3);
    EXPECT_EQ(site.at({0.5F, 1, 0.5F}).id, site.at({0.5F, 1, 7.5F}).id);
}

TEST_P(AnyPlacement, WindowsThatMeetAtCornerPostsAreSeparate)
{
    site.block({-2.7F, -0.2F, -2.7F}, {2.7F, 0, 2.7F});
    site.block({-2.7F, 2.5F, -2.7F}, {2.7F, 2.7F, 2.7F});
    for (int side = 0; side < 4; ++side) {
        site.pierced_wall({2.5F, 0, -2.7F}, {2.7F, 2.5F, 2.7F}, {1.4F, -2.3F}, {2.1F, 2.3F});
        site.turn = site.turn * rotation_from_degrees({0, 90, 0});
    }
    site.commit();
    const auto ways = site.open_ways({0, 1, 0}, {9, 1, 0});
    ASSERT_EQ(ways.size(), 4);
    for (const Aperture& way : ways) {
        EXPECT_THAT(way.area, about(3.22F, 0.1F));
    }
}

TEST_P(AnyPlacement, AGapBetweenTwoCornersFacesAcrossThem)
{
    site.shell({0, 0, 0}, {12, 3, 12});
    site.block({0, 0, 6}, {5, 3, 12});
    site.block({6, 0, 0}, {12, 3, 5});
    site.commit();
    const auto ways = site.open_ways({2, 1, 2}, {9, 1, 9});
    ASSERT_EQ(ways.size(), 1);
    EXPECT_GT(ways[0].normal.dot(site.turn * Vec3(1, 0, 1).normalized()), 0.95F);
    EXPECT_THAT(ways[0].area, about(4.24F, 0.2F));
}

/// Hangs a door of 4 cm in the doorway of two_rooms_with_a_doorway, flush with the east of the
/// wall. It is slid aside by `slid`, and swung east by `degrees`.
void hang_door(Site& site, float slid, float degrees)
{
    site.world.add({.mesh = box({-0.04F, 0.005F, 0.005F}, {0, 1.995F, 0.995F}),
                    .material = "wood",
                    .position = site.placed({5.2F, 0, 1.5F + slid}),
                    .rotation = site.turn * rotation_from_degrees({0, degrees, 0})});
}

TEST_P(AnyPlacement, ADoorThatIsAjarByLessThanACellIsOpen)
{
    for (const float gap : {0.04F, 0.1F, 0.18F}) {
        for (const bool swings : {false, true}) {
            Site ajar;
            place_at_random(ajar, GetParam());
            ajar.two_rooms_with_a_doorway();
            hang_door(ajar, swings ? 0 : gap,
                      swings ? std::asin(gap + 0.04F) * 180 / std::numbers::pi_v<float> : 0);
            ajar.commit();
            for (const auto& ways : {ajar.open_ways(west, east), ajar.open_ways(east, west)}) {
                // A door that swings also leaves a wedge above it, which the cells may show.
                ASSERT_THAT(ways.size(), ::testing::AnyOf(1, swings ? 2 : 1)) << gap;
                EXPECT_THAT(ways[0].area,
                            ::testing::AllOf(::testing::Gt(1.5F * gap),
                                             ::testing::Lt((swings ? 4 : 2.5F) * gap)))
                    << gap << ' ' << swings;
                EXPECT_GT(enclosed_area(ways[0]), 0);
            }
        }
    }
}

TEST_P(AnyPlacement, ANarrowGapIsOpenWhereverItIsInADoor)
{
    struct Door {
        const char* name;
        /// The doorway is 2 m high, and starts at z = 0.5.
        float width;
        std::vector<Box> leaves;
        const char* material;
        float gap_area;
    };
    const auto leaf = [](float from, float to, float bottom = 0, float thickness = 0.04F) {
        return Box(Vec3(5, bottom, from), Vec3(5 + thickness, 2, to));
    };
    for (const Door& door : {
             Door{"between leaves", 1.8F, {leaf(0.5F, 1.38F), leaf(1.42F, 2.3F)}, "wood", 0.08F},
             Door{"beside a gate", 3, {leaf(0.55F, 3.5F)}, "wood", 0.1F},
             Door{"beside a leaf like the wall", 1, {leaf(0.55F, 1.5F, 0, 0.2F)}, "", 0.1F},
             Door{"under a door", 1, {leaf(0.5F, 1.5F, 0.04F)}, "wood", 0.04F},
             Door{"under a gate", 3, {leaf(0.5F, 3.5F, 0.1F)}, "wood", 0.3F},
         }) {
        // The wall is so high that its middle lies above the door.
        Site hall;
        place_at_random(hall, GetParam());
        hall.shell({0, 0, 0}, {11, 5, 4});
        hall.pierced_wall({5, 0, 0}, {5.2F, 5, 4}, {0, 0.5F}, {2, 0.5F + door.width});
        for (const Box& each : door.leaves) {
            hall.block(each.min(), each.max(), door.material);
        }
        hall.commit();
        for (const auto& ways : {hall.open_ways(west, east), hall.open_ways(east, west)}) {
            ASSERT_EQ(ways.size(), 1) << door.name;
            EXPECT_THAT(ways[0].area, about(door.gap_area, 0.2F)) << door.name;
            EXPECT_THAT(enclosed_area(ways[0]), about(ways[0].area)) << door.name;
        }
    }
}

TEST_P(AnyPlacement, AShutDoorWithAWardrobeBesideItHasNoSlit)
{
    site.two_rooms_with_a_doorway();
    hang_door(site, 0, 0);
    site.block({5.3F, 0, 2.6F}, {5.9F, 2, 3.6F});
    site.commit();
    EXPECT_THAT(site.open_ways(west, east), ::testing::IsEmpty());
    EXPECT_THAT(site.open_ways(east, west), ::testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Doorways, AnyPlacement, ::testing::Range(0U, 4U));

TEST(Doorways, WiderThanTheSettingPartNothing)
{
    for (const auto& [settings, rooms] :
         {std::pair("{}", 1), std::pair("{max_opening_width: 10}", 2)}) {
        Site site("bvh", settings);
        site.shell({0, 0, 0}, {24, 6, 14});
        site.pierced_wall({12, 0, 0}, {12.2F, 6, 14}, {0, 3.5F}, {4, 10.5F});
        site.commit();
        EXPECT_EQ(site.room_count(), rooms);
    }
}

TEST(Doorways, AClosedPatchHasARectangleAroundIt)
{
    Site site;
    site.turn = rotation_from_degrees({0, 30, 0});
    site.two_rooms();
    site.commit();
    for (const Vec3& point : {west, outdoors}) {
        for (const Aperture& aperture : site.search->around(site.placed(point))) {
            EXPECT_EQ(aperture.outline.size(), 4);
            EXPECT_THAT(enclosed_area(aperture), about(aperture.area, 0.2F));
        }
    }
}

} // namespace
} // namespace atrium::testing
