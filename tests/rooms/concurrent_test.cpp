#include <atomic>
#include <thread>

#include "site.hpp"

namespace atrium::testing {
namespace {

/// Whenever it is taken, a snapshot shows the house with its wall or without it.
void expect_one_state(const Snapshot& snapshot)
{
    auto lookup = snapshot.query<RegionLookup>();
    auto search = snapshot.query<ApertureSearch>();
    const Region first = lookup.at(west).value_or(Region{});
    const Region second = lookup.at(east).value_or(Region{});
    const bool parted = first.id != second.id;
    EXPECT_THAT(first.volume, about(parted ? 60 : 134.4F));
    EXPECT_EQ(lookup.all().size(), parted ? 3 : 2);
    const auto leads_east = [&](const Aperture& aperture) { return aperture.to == second.id; };
    EXPECT_EQ(std::ranges::any_of(search.of(first.id), leads_east), parted);
}

TEST(RoomReaders, SeeWholeVersionsWhileWallsComeAndGo)
{
    Site site;
    ObjectId wall = site.two_rooms();
    site.commit();
    const RegionId lasting = site.at(east).id;

    std::atomic<int> reads = 0;
    const auto read = [&](const std::stop_token& stop) {
        auto lookup = site.world.query<RegionLookup>();
        auto search = site.world.query<ApertureSearch>();
        while (!stop.stop_requested()) {
            expect_one_state(site.world.snapshot());
            EXPECT_EQ(lookup.at(east).value_or(Region{}).id, lasting);
            EXPECT_EQ(search.of(lasting).size(), 6);
            ++reads;
        }
    };
    const std::array readers{std::jthread(read), std::jthread(read)};
    for (int round = 0; round < 30; ++round) {
        if (round % 2 == 0) {
            site.world.remove(wall);
        } else {
            wall = site.block({5, 0, 0}, {5.2F, 3, 4});
        }
        site.world.build();
        for (const int seen = reads; reads == seen;) {
            std::this_thread::yield();
        }
    }
    site.world.settle();
    EXPECT_EQ(site.room_count(), 2);
}

TEST(RoomReaders, AgreeOnTheIdsOfSitesThatTheyMakeWhileTheWorldChanges)
{
    constexpr int houses = 12;
    Site site("bvh", "{rooms_mb: 0.5}");
    for (int house = 0; house < houses; ++house) {
        site.shift = Vec3(house, 0, house) * 40;
        site.two_rooms();
    }
    site.commit();
    std::array<std::array<RegionId, houses>, 2> ids{};
    std::atomic<int> finished = 0;
    const auto read = [&](int reader) {
        auto lookup = site.world.query<RegionLookup>();
        for (int step = 0; step < 2 * houses; ++step) {
            const int house = (reader == 0 ? step : 5 * step) % houses;
            const Region room = lookup.at(Vec3(house, 0, house) * 40 + west).value_or(Region{});
            EXPECT_THAT(room.volume, about(60));
            EXPECT_THAT(std::exchange(ids[reader][house], room.id),
                        step < houses ? no_region : room.id);
        }
        ++finished;
    };
    {
        const std::array readers{std::jthread(read, 0), std::jthread(read, 1)};
        while (finished < 2) {
            const ObjectId post = site.block({-9, 0, 0}, {-8, 1, 1});
            site.world.build();
            site.world.remove(post);
            site.commit();
        }
    }
    EXPECT_EQ(ids[0], ids[1]);
}

TEST(RoomReaders, OutliveAWorldThatEndsInTheMiddleOfAnUpdate)
{
    std::optional<RegionLookup> lookup;
    {
        Site site;
        site.two_rooms();
        site.commit();
        lookup = site.world.query<RegionLookup>();
        site.shell({100, 0, 0}, {900, 50, 800});
        site.world.build();
    }
    EXPECT_THAT(lookup->at(west)->volume, about(60));
}

} // namespace
} // namespace atrium::testing
