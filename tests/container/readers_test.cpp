#include <latch>

#include <atrium/ray_shooting.hpp>

#include "spy.hpp"
#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

constexpr std::size_t post_count = 12;

/// In frame n every post stands at this height, and carries n as its user data.
float height_in(std::uint64_t frame)
{
    return static_cast<float>(frame * 7 % 50);
}

struct ReadCounts {
    std::atomic<int> torn = 0;
    std::atomic<int> backward = 0;
    std::atomic<std::uint64_t> latest_seen = 0;
};

/// Half of the readers follow the latest build, and half take a new snapshot each time.
void read_posts(World& world, bool follows, const std::stop_token& stop, ReadCounts& counts)
{
    std::array<Ray, post_count> rays;
    for (std::size_t i = 0; i < post_count; ++i) {
        rays[i] = {.origin = {2.0F * i, 100, 0}, .direction = {0, -1, 0}};
    }
    std::array<Hit, post_count> hits;
    auto query = world.query<RayShooting>();
    while (!stop.stop_requested()) {
        if (!follows) {
            query = world.snapshot().query<RayShooting>();
        }
        query.closest(rays, hits);
        const std::uint64_t frame = query.frame().number();
        for (const Hit& hit : hits) {
            const Object* object = query.frame().find(hit.object);
            const bool whole = object != nullptr && object->user_data == frame &&
                               hit.user_data == frame && hit.distance == 99.5F - height_in(frame);
            counts.torn += whole ? 0 : 1;
        }
        counts.backward += frame < counts.latest_seen.exchange(frame) ? 1 : 0;
        std::this_thread::yield();
    }
}

class Readers : public ::testing::TestWithParam<const char*> {};

TEST_P(Readers, NeverSeeHalfAFrameDuringTenThousandBuilds)
{
    constexpr std::uint64_t last_frame = 10'001;
    World world(all_on(GetParam()));
    const Mesh post = cube();
    std::array<ObjectId, post_count> posts{};
    const auto build = [&](std::uint64_t frame) {
        for (std::size_t i = 0; i < post_count; ++i) {
            const Vec3 position(2.0F * i, height_in(frame), 0);
            if (!posts[i]) {
                posts[i] = world.add({.mesh = post});
            } else if (frame % 40 == i) {
                world.remove(posts[i]);
                posts[i] = world.add({.mesh = post});
            } else if (frame % 90 == i) {
                world.rebuild(posts[i], cube());
            }
            world.update(posts[i], {.position = position, .user_data = frame});
        }
        // Now and then the readers' handles move to another structure, and back.
        if (frame % 250 == 0) {
            world.bind("RayShooting", frame % 1000 == 250 ? "brute_force" : GetParam());
        }
        world.build();
    };
    build(1);

    std::array<ReadCounts, 4> tallies;
    {
        std::vector<std::jthread> readers;
        readers.reserve(tallies.size());
        for (std::size_t i = 0; i < tallies.size(); ++i) {
            readers.emplace_back([&, i](const std::stop_token& stop) {
                read_posts(world, i % 2 == 0, stop, tallies[i]);
            });
        }
        for (std::uint64_t frame = 2; frame <= last_frame; ++frame) {
            build(frame);
            // However the threads are scheduled, every reader keeps up throughout.
            while (std::ranges::any_of(tallies, [&](const ReadCounts& counts) {
                return counts.latest_seen + 100 < frame;
            })) {
                std::this_thread::yield();
            }
        }
    }
    for (const ReadCounts& counts : tallies) {
        EXPECT_EQ(counts.torn, 0);
        EXPECT_EQ(counts.backward, 0);
    }
}

INSTANTIATE_TEST_SUITE_P(On, Readers, ::testing::Values("bvh", "kdtree", "octree", "quadtree"),
                         [](const auto& each) { return each.param; });

TEST(Snapshots, AreFreedOnTheWritersThread)
{
    Spy spy;
    World world = spied_on(spy, "all: spy");
    static_cast<void>(world.query<RayShooting>());
    std::optional<Snapshot> held = world.snapshot();
    world.build();
    world.build();
    EXPECT_EQ(spy.views_alive, 2);
    std::thread([&] { held.reset(); }).join();
    EXPECT_EQ(spy.views_alive, 2);
    world.build();
    EXPECT_EQ(spy.views_alive, 1);
    EXPECT_EQ(spy.freed_on.load(), std::this_thread::get_id());
}

TEST(Snapshots, CanBeReadWhileTheWriterIsInsideABuild)
{
    Spy spy;
    World world = spied_on(spy, "RayShooting: bvh, Census: bvh");
    world.add({.mesh = cube({3, 0, 0})});
    world.build();
    static_cast<void>(world.query<RayShooting>());
    static_cast<void>(world.query<Census>());

    // Rebinding a store runs it within the build, which is then held up.
    spy.hold_stores(true);
    std::latch building(1);
    const auto subscription =
        world.subscribe<Build>([&](const Build& /*build*/) { building.count_down(); });
    const std::jthread writer([&] {
        world.bind("Census", "octree");
        world.build();
    });
    building.wait();
    for (int i = 0; i < 2000; ++i) {
        EXPECT_TRUE(world.query<RayShooting>().closest({0, 0, 0}, {1, 0, 0}));
        std::this_thread::yield();
    }
    spy.hold_stores(false);
}

} // namespace
} // namespace atrium::testing
