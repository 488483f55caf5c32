// In a large world, rooms are made when they are asked for, and held to a stated size.

#include <atrium/material.hpp>

#include "account.hpp"
#include "support/errors.hpp"

namespace atrium::testing {
namespace {

constexpr int street_houses = 10;

Vec3 plot(int house)
{
    return Vec3(41.3F, 0.7F, 37.9F) * house;
}

/// Houses of two rooms each, which stand too far apart for their rooms to be made at once.
struct Street : Site {
    explicit Street(const std::string& settings = "{}") : Site("bvh", settings)
    {
        for (int house = 0; house < street_houses; ++house) {
            shift = plot(house);
            walls.push_back(two_rooms());
        }
        shift.setZero();
        commit();
    }

    [[nodiscard]] std::size_t known_rooms() { return lookup->known().size() - 1; }
    [[nodiscard]] auto account() { return account_of(*this, {Vec3::Zero(), plot(street_houses)}); }

    std::vector<ObjectId> walls;
};

std::vector<RoomChange> changes_of(Site& site)
{
    std::vector<RoomChange> changes;
    const auto subscription = site.world.subscribe<RoomsChanged>([&](const RoomsChanged& news) {
        changes.insert(changes.end(), news.changes.begin(), news.changes.end());
    });
    site.commit();
    return changes;
}

TEST(RoomsOnDemand, OnlyTheBuildingThatIsAskedAboutIsMade)
{
    Street street;
    EXPECT_EQ(street.known_rooms(), 0);
    EXPECT_TRUE(street.at(plot(3) + Vec3(25, 1, 20)).outside);
    EXPECT_EQ(street.known_rooms(), 0);
    const Region room = street.at(plot(3) + west);
    EXPECT_THAT(room.volume, about(60));
    EXPECT_EQ(street.known_rooms(), 2);
    EXPECT_EQ(street.search->of(room.id).size(), 6) << "another handle knows the new id";
    EXPECT_EQ(street.room_count(), 2 * street_houses);
    EXPECT_EQ(street.at(plot(3) + west).id, room.id);
}

TEST(RoomsOnDemand, TheOutsideHasTheAperturesOfEveryBuilding)
{
    Street street;
    EXPECT_EQ(street.search->around(outdoors).size(), 10 * street_houses);
}

TEST(RoomsOnDemand, ARequestIsServedByTheWorker)
{
    Street street;
    EXPECT_FALSE(street.lookup->request(plot(5), 50));
    street.world.settle();
    EXPECT_TRUE(street.lookup->request(plot(5), 50));
    EXPECT_EQ(street.known_rooms(), 6);
    EXPECT_THAT([&] { street.lookup->request(plot(5), -1); }, refuses("radius"));
}

TEST(RoomsOnDemand, AnswersDependNeitherOnTheOrderNorOnEviction)
{
    Street whole;
    EXPECT_EQ(whole.room_count(), 2 * street_houses);
    Street small("{rooms_mb: 0.3}");
    std::vector<RegionId> ids;
    for (int house = street_houses - 1; house >= 0; --house) {
        ids.insert(ids.begin(), small.at(plot(house) + east).id);
    }
    EXPECT_TRUE(small.account() == whole.account());
    for (int house = 0; house < street_houses; ++house) {
        EXPECT_EQ(small.at(plot(house) + east).id, ids[house]);
    }
    EXPECT_LT(room_statistic(small.world, "room_bytes"),
              room_statistic(whole.world, "room_bytes") / 2);
}

TEST(RoomsOnDemand, OnlySitesThatHaveBeenRequestedLatelyEscapeEviction)
{
    Street street("{rooms_mb: 0}");
    static_cast<void>(street.at(plot(2) + west));
    static_cast<void>(street.at(plot(7) + west));
    EXPECT_FALSE(street.lookup->request(plot(2) + west));
    street.world.settle();
    static_cast<void>(street.at(plot(5) + west));
    EXPECT_TRUE(street.lookup->request(plot(2) + west));
}

TEST(RoomsOnDemand, ASiteMayLieWithinTheBoundsOfAnEvictedSitesOpening)
{
    Street street("{rooms_mb: 0}");
    street.shift = {-100, 0, 0};
    street.shell({20, 0, 20}, {24, 3, 24});
    street.turn = rotation_from_degrees({0, 45, 0});
    street.world.remove(street.shell({-35, 0, -3}, {35, 3, 3})[5]);
    street.block({-35, 0, 3}, {35, 2, 3.2F});
    street.block({-35, 2.5F, 3}, {35, 3, 3.2F});
    street.commit();
    const Vec3 hall = street.shift + Vec3::UnitY();
    const RegionId id = street.lookup->at(hall).value_or(Region{}).id;
    street.lookup->prepare(plot(7));
    EXPECT_THAT(street.lookup->at(hall + Vec3(22, 0, 22)).value_or(Region{}).volume, about(48));
    EXPECT_EQ(street.lookup->at(hall).value_or(Region{}).id, id);
}

TEST(RoomsOnDemand, RequestsAreServedWhileEveryUpdateHasAnEdit)
{
    Street street;
    const ObjectId lift = street.block({-50, 0, 0}, {-48, 1, 2});
    for (float height = 0; !street.lookup->request(plot(5) + west); height = 1 - height) {
        street.world.update(lift, {.position = Vec3(0, height, 0)});
        street.world.build();
    }
    EXPECT_THAT(street.at(plot(5) + west).volume, about(60));
}

TEST(RoomsOnDemand, ASiteThatIsTooLargeHarmsNoOther)
{
    Street street;
    EXPECT_THAT(street.at(west).volume, about(60));
    // A tower of 1,000 floors joins the first house.
    std::vector<Mesh> pieces{inward_box({-66, 0, -30}, {-1, 4000, 30})};
    for (int floor = 1; floor < 1000; ++floor) {
        pieces.push_back(quad({-66, 4.0F * floor, -30}, {0, 0, 60}, {65, 0, 0}));
    }
    const ObjectId tower = street.add({.mesh = Mesh::join(pieces), .solid = false});
    std::vector<std::string> warnings;
    const auto subscription = street.world.subscribe<Warning>(
        [&](const Warning& warning) { warnings.push_back(warning.text); });
    street.commit();
    EXPECT_THAT(warnings, ::testing::ElementsAre(::testing::HasSubstr("200000 bricks")));
    EXPECT_THAT([&] { static_cast<void>(street.at({-30, 2, 0})); }, refuses("cell_size"));
    EXPECT_THAT([&] { static_cast<void>(street.at(west)); }, refuses("cell_size"));
    EXPECT_THAT([&] { static_cast<void>(street.room_count()); }, refuses("cell_size"));
    EXPECT_THAT(street.at(plot(3) + west).volume, about(60));

    street.world.remove(tower);
    street.commit();
    EXPECT_EQ(street.room_count(), 2 * street_houses);
}

TEST(RoomsOnDemand, AnEditBesideABuildingDoesNotAnnounceItsRooms)
{
    Street street;
    for (const float gap : {2.0F, 5.0F, 8.0F, 11.0F}) {
        street.shift = plot(static_cast<int>(gap) / 3);
        street.block({-gap - 0.2F, 0, 0}, {-gap, 2, 0.2F});
        EXPECT_THAT(changes_of(street), ::testing::IsEmpty()) << gap;
    }
}

TEST(RoomsOnDemand, AnEditOfAnEvictedBuildingPassesItsIdsOn)
{
    Street street("{rooms_mb: 0}");
    const RegionId smaller = street.at(plot(2) + west).id;
    const RegionId larger = street.at(plot(2) + east).id;
    static_cast<void>(street.at(plot(7) + west));

    street.world.remove(street.walls[2]);
    EXPECT_THAT(changes_of(street),
                ::testing::ElementsAre(RoomChange{RoomChange::Kind::merged, smaller, larger}));
    EXPECT_EQ(street.at(plot(2) + west).id, larger);
    Street fresh;
    fresh.world.remove(fresh.walls[2]);
    fresh.commit();
    EXPECT_TRUE(street.account() == fresh.account());
}

TEST(RoomsOnDemand, AnEditOfABuildingThatNobodyHasAskedAboutIsAnnounced)
{
    Street street;
    street.world.remove(street.walls[4]);
    const std::vector<RoomChange> changes = changes_of(street);
    ASSERT_EQ(changes.size(), 1);
    EXPECT_EQ(changes[0].kind, RoomChange::Kind::merged);
    EXPECT_EQ(changes[0].other, street.at(plot(4) + west).id);
}

TEST(RoomsOnDemand, ALargeEditIsAnnouncedOnceAllRoomsHaveBeenAskedFor)
{
    const auto add_two_far_houses = [](Site& site, float z) {
        const Mesh room = inward_box({0, 0, z}, {5, 3, z + 4});
        const Mesh other = inward_box({400, 0, z - 400}, {405, 3, z - 396});
        site.add({.mesh = Mesh::join(std::array{room, other})});
    };
    Street street;
    add_two_far_houses(street, -100);
    EXPECT_THAT(changes_of(street), ::testing::IsEmpty());
    EXPECT_EQ(street.known_rooms(), 0);
    EXPECT_EQ(street.room_count(), 2 * street_houses + 2);
    add_two_far_houses(street, -600);
    EXPECT_EQ(changes_of(street).size(), 2);
}

TEST(RoomsOnDemand, AnEvictedBuildingFollowsARedefinedMaterial)
{
    Street street("{rooms_mb: 0}");
    street.world.define("paper", Material{.thickness = 0.01F});
    street.world.remove(street.walls[0]);
    street.add({.mesh = quad({5, 0, 0}, {0, 3, 0}, {0, 0, 4}), .material = "paper"});
    street.commit();
    const RegionId room = street.at(west).id;
    const RegionId next = street.at(east).id;
    static_cast<void>(street.at(plot(7) + west));

    street.world.define("paper", Material{.thickness = 0.03F});
    street.commit();
    const auto apertures = street.search->of(room);
    const auto wall = std::ranges::find(apertures, next, &Aperture::to);
    ASSERT_NE(wall, apertures.end());
    EXPECT_FLOAT_EQ(wall->layers[0].thickness, 0.03F);
}

TEST(RoomsOnDemand, AnEvictedRoomsSlitFollowsAnEdit)
{
    Street street("{rooms_mb: 0}");
    street.world.remove(street.walls[0]);
    street.pierced_wall({5, 0, 0}, {5.2F, 3, 4}, {0, 1.5F}, {2, 2.5F});
    street.block({5, 0, 1.53F}, {5.04F, 2, 2.5F}, "wood");
    street.commit();
    const RegionId room = street.at(west).id;
    const auto open_ways = [&] {
        street.commit();
        return std::ranges::count(street.search->of(room), true, &Aperture::open);
    };
    EXPECT_EQ(open_ways(), 1);
    static_cast<void>(street.at(plot(7) + west));
    const ObjectId seal = street.block({5, 0, 1.5F}, {5.04F, 2, 1.53F});
    EXPECT_EQ(open_ways(), 0);
    static_cast<void>(street.at(plot(8) + west));
    street.world.remove(seal);
    EXPECT_EQ(open_ways(), 1);
}

TEST(RoomsOnDemand, AnOldSnapshotGetsItsOwnRoomsWithTheIdsOfTheNewest)
{
    Street street;
    auto old = street.world.snapshot().query<RegionLookup>();
    street.world.remove(street.walls[1]);
    street.commit();

    const Region larger = old.at(plot(1) + east).value_or(Region{});
    EXPECT_THAT(larger.volume, about(72));
    const RegionId smaller = old.at(plot(1) + west).value_or(Region{}).id;
    EXPECT_NE(smaller, larger.id);
    EXPECT_EQ(street.at(plot(1) + west).id, larger.id);

    const RegionId untouched = old.at(plot(6) + west).value_or(Region{}).id;
    EXPECT_EQ(street.at(plot(6) + west).id, untouched);
}

} // namespace
} // namespace atrium::testing
