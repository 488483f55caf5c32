// In a large world, rooms are made when they are asked for, and held to a stated size.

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

TEST(RoomsOnDemand, AnEditOfAnEvictedBuildingPassesItsIdsOn)
{
    Street street("{rooms_mb: 0}");
    const RegionId smaller = street.at(plot(2) + west).id;
    const RegionId larger = street.at(plot(2) + east).id;
    static_cast<void>(street.at(plot(7) + west));
    ASSERT_FALSE(street.lookup->request(plot(2) + west)) << "it has been evicted";
    street.world.settle();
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
