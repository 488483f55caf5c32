#include <utility>

#include "site.hpp"

namespace atrium::testing {
namespace {

TEST(RoomEdits, AMergerKeepsTheLargerRoomsIdAndASplitGivesANewOne)
{
    Site site;
    const ObjectId wall = site.two_rooms();
    site.commit();
    const RegionId smaller = site.at(west).id;
    const RegionId larger = site.at(east).id;

    site.world.remove(wall);
    site.commit();
    EXPECT_EQ(site.at(west).id, larger);
    EXPECT_THAT(site.at(west).volume, about(134.4F));
    EXPECT_FALSE(site.lookup->find(smaller));

    site.block({7, 0, 0}, {7.2F, 3, 4});
    site.commit();
    EXPECT_EQ(site.at(west).id, larger);
    EXPECT_GT(site.at(east).id, std::max(smaller, larger));
}

TEST(RoomEdits, IdsFollowAMovingWall)
{
    Site site;
    const ObjectId wall = site.two_rooms();
    site.commit();
    const RegionId first = site.at(west).id;
    for (const float x : {1.0F, 2.0F, 0.5F, -1.0F}) {
        site.world.update(wall, {.position = Vec3(x, 0, 0)});
        site.commit();
        EXPECT_EQ(site.at(west).id, first);
        EXPECT_THAT(site.at(west).volume, about(12 * (5 + x)));
    }
}

TEST(RoomEdits, AnIdGoesWhenMostOfItsAirOpensToTheOutside)
{
    Site site;
    const auto sides = site.shell({0, 0, 0}, {30, 20, 20});
    site.commit();
    const RegionId hall = site.at(west).id;
    site.block({4, 0, 0}, {4.2F, 20, 20});
    site.world.remove(sides[1]);
    site.commit();
    EXPECT_TRUE(site.at(east).outside);
    EXPECT_GT(site.at(west).id, hall);
}

TEST(RoomEdits, ARoofFarAboveBringsTheGroundIntoPlay)
{
    Site site;
    site.block({-500, -1, -500}, {500, 0, 500});
    const auto sides = site.shell({0, 0, 0}, {20, 20, 20});
    site.world.remove(sides[2]);
    site.world.remove(sides[3]);
    site.commit();
    EXPECT_EQ(site.room_count(), 0);
    site.block({0, 20, 0}, {20, 21, 20});
    site.commit();
    EXPECT_THAT(site.at(west).volume, about(8000));
}

TEST(RoomEdits, ClosingOneEndOfATunnelMakesAperturesOfAllItsWalls)
{
    Site site;
    const auto sides = site.shell({0, 0, 0}, {40, 3, 4});
    site.world.remove(sides[0]);
    site.commit();
    const Vec3 far_end(38, 1.5F, 2);
    ASSERT_TRUE(site.at(far_end).outside);
    site.block({-0.2F, 0, 0}, {0, 3, 4});
    site.commit();
    float area = 0;
    for (const Aperture& way : site.search->around(far_end)) {
        area += way.area;
    }
    EXPECT_THAT(area, about(2 * (120 + 160 + 12)));
}

TEST(RoomEdits, ASmallChangeToAnOpenMeshCanMoveItsMatterFarAway)
{
    const Mesh front = quad({2, 0, 0}, {0, 0, 4}, {0, 3, 0});
    const Mesh back = quad({26, 0, 0}, {0, 3, 0}, {0, 0, 4});
    Site site;
    site.shell({0, 0, 0}, {30, 3, 4});
    const ObjectId mesh = site.add({.mesh = front});
    site.commit();
    site.world.rebuild(mesh, Mesh::join(std::vector{front, back}), back.bounds());
    site.commit();
    EXPECT_EQ(site.room_count(), 2);
    EXPECT_THAT(site.at({28, 1, 1}).volume, about(48));
}

TEST(RoomEdits, ADoorThatSlidesShutKeepsBothRoomsAndNarrowsTheOpening)
{
    Site site;
    site.two_rooms_with_a_doorway();
    const ObjectId door = site.block({5.08F, 0, 1.5F}, {5.12F, 2, 2.5F}, "wood");
    site.commit();
    const std::pair ids(site.at(west).id, site.at(east).id);
    for (const float slid : {0.3F, 0.6F, 1.0F, 0.45F}) {
        site.world.update(door, {.position = Vec3(0, 0, slid)});
        site.commit();
        EXPECT_EQ(std::pair(site.at(west).id, site.at(east).id), ids);
        const auto ways = site.open_ways(west, east);
        ASSERT_EQ(ways.size(), 1);
        EXPECT_THAT(ways[0].area, about(2 * slid));
    }
}

/// Notes the messages about rooms.
class RoomMessages : public ::testing::Test {
protected:
    using Kind = RoomChange::Kind;

    std::vector<RoomChange> commit()
    {
        site.commit();
        return std::exchange(heard, {});
    }

    Site site;
    std::vector<RoomChange> heard;
    Subscription subscription =
        site.world.subscribe<RoomsChanged>([this](const RoomsChanged& news) {
            heard.insert(heard.end(), news.changes.begin(), news.changes.end());
        });
};

TEST_F(RoomMessages, TellOfRoomsThatAppearSplitMergeAndVanish)
{
    using ::testing::ElementsAre;
    site.shell({20, 0, 0}, {24, 3, 4});
    EXPECT_THAT(commit(), ElementsAre());

    const auto sides = site.shell({0, 0, 0}, {11, 3, 4});
    auto changes = commit();
    const RegionId hall = site.at(east).id;
    EXPECT_THAT(changes, ElementsAre(RoomChange{Kind::appeared, hall}));

    const ObjectId wall = site.block({4, 0, 0}, {4.2F, 3, 4});
    changes = commit();
    const RegionId side_room = site.at(west).id;
    EXPECT_THAT(changes, ElementsAre(RoomChange{Kind::split, side_room, hall}));

    site.world.update(wall, {.position = Vec3(0.5F, 0, 0)});
    EXPECT_THAT(commit(), ElementsAre());

    site.world.remove(wall);
    EXPECT_THAT(commit(), ElementsAre(RoomChange{Kind::merged, side_room, hall}));

    site.world.remove(sides[3]);
    EXPECT_THAT(commit(), ElementsAre(RoomChange{Kind::vanished, hall}));
}

TEST_F(RoomMessages, TellOfARoomThatIsFilledIn)
{
    site.two_rooms();
    commit();
    const RegionId room = site.at(west).id;
    site.block({0, 0, 0}, {5, 3, 4});
    EXPECT_THAT(commit(), ::testing::ElementsAre(RoomChange{Kind::vanished, room}));
}

TEST_F(RoomMessages, ComeOnlyOnceQueriesSeeTheChange)
{
    ObjectId wall = site.two_rooms();
    commit();
    std::ptrdiff_t rooms = 2;
    const auto check = site.world.subscribe<RoomsChanged>([&](const RoomsChanged& news) {
        for (const RoomChange& change : news.changes) {
            rooms += change.kind == Kind::split ? 1 : -1;
            if (change.kind == Kind::merged) {
                EXPECT_FALSE(site.lookup->find(change.room));
            }
        }
    });
    for (int round = 0; round < 5; ++round) {
        site.world.remove(wall);
        site.world.build();
        wall = site.block({5, 0, 0}, {5.2F, 3, 4});
        site.world.build();
    }
    site.world.remove(wall);
    commit();
    EXPECT_EQ(rooms, 1);
}

} // namespace
} // namespace atrium::testing
