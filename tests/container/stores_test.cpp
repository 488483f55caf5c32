#include <algorithm>
#include <array>
#include <functional>
#include <future>
#include <span>

#include <atrium/ray_shooting.hpp>
#include <atrium/store_failure.hpp>

#include "spy.hpp"
#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

TEST(Stores, CatchUpOffTheWritersThreadWithoutAnotherBuild)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    auto census = world.query<Census>();
    spy.hold_stores(true);
    for (int i = 0; i < 3; ++i) {
        world.add({.mesh = cube({3.0F * i, 0, 0})});
        world.build();
    }
    EXPECT_EQ(census.objects(), 0U);
    auto pinned = world.snapshot().query<Census>();
    spy.hold_stores(false);
    while (census.objects() != 3) {
        std::this_thread::yield();
    }
    world.settle();
    EXPECT_NE(spy.store_thread, std::this_thread::get_id());
    EXPECT_LE(spy.store_updates, 3) << "the first version, and frames that waited taken together";
    EXPECT_EQ(pinned.objects(), 0U);
}

TEST(Stores, FreeTheirOldVersionsOnTheirOwnThreadOnceNoReaderHoldsThem)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    static_cast<void>(world.query<Census>());
    Snapshot pinned = world.snapshot();
    for (int i = 0; i < 3; ++i) {
        world.add({.mesh = cube({3.0F * i, 0, 0})});
        world.build();
        world.settle();
        EXPECT_EQ(spy.versions_alive, 2);
    }
    EXPECT_EQ(spy.version_freed_on, spy.store_thread);

    // A game that never settles gets the memory back too.
    pinned = world.snapshot();
    world.build();
    while (spy.versions_alive != 1) {
        std::this_thread::yield();
    }
    EXPECT_EQ(spy.version_freed_on, spy.store_thread);
}

TEST(Stores, HearOnlyOfWhatMattersToThem)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    const ObjectId wall = world.add({.mesh = box({0, 0, 0}, {9, 1, 1})});
    world.build();
    static_cast<void>(world.query<Census>());
    const auto frame = [&] {
        world.build();
        world.settle();
    };

    world.add({.mesh = cube(), .role = Role::prop});
    frame();
    EXPECT_EQ(spy.store_updates, 1);

    const Box end(Vec3(8, 0, 0), Vec3(9, 1, 1));
    world.rebuild(wall, box({0, 0, 0}, {8, 1, 1}), end);
    frame();
    ASSERT_EQ(spy.store_changes.size(), 1U);
    EXPECT_TRUE(spy.store_changes[0].isApprox(end));

    world.update(wall, {.position = Vec3(0, 5, 0)});
    frame();
    ASSERT_EQ(spy.store_changes.size(), 2U);
    EXPECT_EQ(spy.store_changes[0].min().y(), 0);
    EXPECT_EQ(spy.store_changes[1].min().y(), 5);
}

TEST(Stores, HearOfTheWholeObjectIfMoreThanItsMeshChanged)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    const Mesh mesh = box({0, 0, 0}, {9, 1, 1});
    const ObjectId wall = world.add({.mesh = mesh});
    world.build();
    static_cast<void>(world.query<Census>());
    const auto expect_whole_after = [&](const ObjectUpdate& first, const ObjectUpdate& last) {
        world.update(wall, first);
        world.rebuild(wall, box({0, 0, 0}, {9, 1, 1}), Box(Vec3(8, 0, 0), Vec3(9, 1, 1)));
        world.update(wall, last);
        world.build();
        world.settle();
        ASSERT_EQ(spy.store_changes.size(), 1U);
        EXPECT_TRUE(spy.store_changes[0].isApprox(mesh.bounds()));
    };
    expect_whole_after({.material = "wood"}, {});
    expect_whole_after({}, {.layers = 2});
    expect_whole_after({.position = Vec3(0, 5, 0)}, {.position = Vec3::Zero()});
}

TEST(Stores, GetANewSnapshotWhenAMeshIsDroppedButNotWhenAPropMoves)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    const ObjectId prop = world.add({.mesh = cube(), .role = Role::prop});
    world.build();
    static_cast<void>(world.query<Census>());
    const auto updates_after_a_frame = [&] {
        world.build();
        world.settle();
        return spy.store_updates;
    };

    world.rebuild(prop, cube({5, 0, 0}));
    EXPECT_EQ(updates_after_a_frame(), 2);
    for (int frame = 0; frame < 100; ++frame) {
        world.update(prop, {.position = Vec3(0, static_cast<float>(frame), 0)});
        ASSERT_EQ(updates_after_a_frame(), 2);
    }
    world.remove(prop);
    EXPECT_EQ(updates_after_a_frame(), 3);
    EXPECT_TRUE(spy.store_changes.empty());
}

TEST(Stores, MayAskForAnUpdateFromAnyThread)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    auto census = world.query<Census>();
    world.add({.mesh = cube()});
    world.build();
    world.settle();
    ASSERT_EQ(spy.store_changes.size(), 1U);

    std::jthread(spy.wake_store).join();
    world.settle();
    EXPECT_EQ(census.updates(), 3);
    EXPECT_EQ(census.objects(), 1U);
    EXPECT_TRUE(spy.store_changes.empty());

    // The version is published without the writer's help.
    std::jthread(spy.wake_store).join();
    while (census.updates() != 4) {
        std::this_thread::yield();
    }
}

TEST(Stores, ThatAskForUpdatesFreeTheirOldVersionsWithoutABuild)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    auto census = world.query<Census>();
    const auto wake = spy.wake_store;
    for (int update = 2; update <= 100; ++update) {
        wake();
        while (census.updates() != update) {
            std::this_thread::yield();
        }
    }
    EXPECT_LT(spy.versions_alive, 50);
}

TEST(Stores, MayAskForAnUpdateFromInsideOne)
{
    Spy spy;
    spy.store_steps = 20;
    World world = spied_on(spy, "Census: bvh");
    auto census = world.query<Census>();
    world.settle();
    EXPECT_EQ(census.updates(), 21);
}

TEST(Stores, MayAskForAnUpdateAfterTheyOrTheirWorldHaveGone)
{
    Spy spy;
    std::function<void()> wake;
    {
        World world = spied_on(spy, "Census: bvh");
        static_cast<void>(world.query<Census>());
        wake = spy.wake_store;
        world.bind("Census", "octree");
        world.build();
        wake();
        world.settle();
        wake = spy.wake_store;
    }
    wake();
    EXPECT_EQ(spy.store_updates, 2) << "the first version of each store";
    EXPECT_EQ(spy.versions_alive, 0);
}

TEST(Stores, AFailureIsReportedAndItsChangesAreKept)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    auto census = world.query<Census>();
    spy.store_fails = true;
    world.add({.mesh = cube()});
    world.build();
    EXPECT_THAT([&] { world.settle(); }, refuses("too many cells"));
    EXPECT_EQ(census.objects(), 0U);

    spy.store_fails = false;
    world.add({.mesh = cube({5, 0, 0})});
    world.build();
    world.settle();
    EXPECT_EQ(census.objects(), 2U);
    EXPECT_EQ(spy.store_changes.size(), 2U);
}

TEST(Stores, ThatFailHarmNoOtherQuery)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh, RayShooting: bvh");
    static_cast<void>(world.query<Census>());
    auto guess = world.query<Guess>();
    int warnings = 0;
    const auto subscription = world.subscribe<Warning>([&](const Warning&) { ++warnings; });
    const auto& status = world.service<StoreStatus>();

    spy.store_fails = true;
    for (int frame = 0; frame < 3; ++frame) {
        world.add({.mesh = cube()});
        world.build();
        settle_or_warn(world);
    }
    EXPECT_EQ(warnings, 1);
    EXPECT_THROW(world.settle(), StoreError);
    EXPECT_THAT([&] { status.require_working("Census"); }, refuses("too many cells"));
    EXPECT_TRUE(world.query<RayShooting>().any({{0.5F, 0.5F, -5}, Vec3::UnitZ()}));
    EXPECT_NO_THROW(status.require_working("RayShooting"));
    EXPECT_NO_THROW(status.require_working("Guess"));

    spy.store_fails = false;
    world.add({.mesh = cube()});
    world.build();
    world.settle();
    EXPECT_NO_THROW(status.require_working("Census"));
    EXPECT_EQ(guess.objects(), 4U);
}

TEST(Stores, ThatRefuseTheirFirstRequestStopAndMayBeAskedAgain)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    spy.store_fails = true;
    EXPECT_THROW(static_cast<void>(world.query<Census>()), StoreError);
    world.add({.mesh = cube()});
    world.build();
    world.settle();
    EXPECT_EQ(spy.updates_begun, 1);
    spy.store_fails = false;
    EXPECT_EQ(world.query<Census>().objects(), 1U);
}

TEST(Stores, ThatRefuseABindingFailOneBuildAndLeaveTheOldBinding)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    auto census = world.query<Census>();
    spy.store_fails = true;
    world.bind("Census", "octree");
    world.add({.mesh = cube(), .role = Role::prop});
    EXPECT_THAT([&] { world.build(); }, refuses("octree", "too many cells"));
    world.build();
    world.settle();
    EXPECT_EQ(census.updates(), 1);
    EXPECT_EQ(census.frame().object_count(), 1U);
}

TEST(Stores, ThatAnotherThreadWaitsForHoldUpNoBuild)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh, RayShooting: bvh");
    spy.hold_stores(true);
    const auto ask = [&] { return world.query<Census>(); };
    std::array askers{std::async(std::launch::async, ask), std::async(std::launch::async, ask)};
    while (spy.updates_begun == 0) {
        std::this_thread::yield();
    }
    world.add({.mesh = cube()});
    world.build();
    EXPECT_TRUE(world.query<RayShooting>().any({{0.5F, 0.5F, -5}, Vec3::UnitZ()}));

    // The askers follow the query to its new store.
    world.bind("Census", "octree");
    world.add({.mesh = cube()});
    spy.hold_stores(false);
    world.build();
    for (auto& asker : askers) {
        Census census = asker.get();
        world.settle();
        EXPECT_EQ(census.objects(), 2U);
    }
}

TEST(Container, AStructureThatOtherThreadsBuildHoldsUpNoBuild)
{
    Spy spy;
    World world = spied_on(spy, "RayShooting: spy");
    const ObjectId gone = world.add({.mesh = cube()});
    world.build();
    spy.structures_held = true;
    const auto ask = [&] { return world.query<RayShooting>(); };
    std::array askers{std::async(std::launch::async, ask), std::async(std::launch::async, ask)};
    while (spy.builds_begun == 0) {
        std::this_thread::yield();
    }
    world.remove(gone);
    for (int frame = 0; frame < 2; ++frame) {
        world.add({.mesh = cube()});
        world.build();
    }
    spy.structures_held = false;
    spy.structures_held.notify_all();
    for (auto& asker : askers) {
        const RayShooting rays = asker.get();
        EXPECT_EQ(rays.frame().object_count(), 2U);
    }
    EXPECT_EQ(spy.structures_made, 1);
    EXPECT_THAT(spy.last_changes,
                ::testing::ElementsAre(Change::Kind::remove, Change::Kind::add, Change::Kind::add));
}

/// Moves two doors that are 100 m apart, and returns every box that either has been in.
std::vector<Box> swing_doors(World& world, const std::function<void()>& after_each_build)
{
    const std::array doors{world.add({.mesh = cube()}), world.add({.mesh = cube({100, 0, 0})})};
    std::vector<Box> visited;
    for (int frame = 0; frame < 2000; ++frame) {
        for (const ObjectId door : doors) {
            world.update(door, {.position = Vec3(0, 0, 0.01F * static_cast<float>(frame))});
            visited.push_back(world.find(door)->bounds);
        }
        world.build();
        after_each_build();
    }
    return visited;
}

void expect_a_short_cover(std::span<const Box> given, std::span<const Box> visited)
{
    EXPECT_LT(given.size(), 1100U) << "of about 8,000";
    EXPECT_TRUE(std::ranges::all_of(visited, [&](const Box& place) {
        return std::ranges::any_of(given, [&](const Box& box) { return box.contains(place); });
    }));
    EXPECT_TRUE(std::ranges::all_of(given, [](const Box& box) { return box.sizes().x() < 10; }))
        << "the space between the doors has not changed";
}

TEST(Stores, ThatKeepFailingHoldFewBoxesAndMissNoChange)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    static_cast<void>(world.query<Census>());
    spy.store_fails = true;
    const auto visited = swing_doors(world, [&] { EXPECT_THROW(world.settle(), Error); });

    spy.store_fails = false;
    world.add({.mesh = cube()});
    world.build();
    world.settle();
    expect_a_short_cover(spy.store_changes, visited);
}

TEST(Stores, ThatAreSlowHaveFewBoxesWaitingForThem)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    static_cast<void>(world.query<Census>());
    spy.hold_stores(true);
    const auto visited = swing_doors(world, [] {});
    spy.hold_stores(false);
    world.settle();
    // The update that was held took some of the earlier frames.
    expect_a_short_cover(spy.store_changes, std::span(visited).last(2));
}

TEST(Stores, GetEveryBoxOfOneLargeFrame)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    static_cast<void>(world.query<Census>());
    for (int i = 0; i < 3000; ++i) {
        world.add({.mesh = cube({3.0F * static_cast<float>(i), 0, 0})});
    }
    world.build();
    world.settle();
    EXPECT_EQ(spy.store_changes.size(), 3000U);
}

TEST(Stores, AGameThatNeverSettlesIsWarnedOfAFailure)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    static_cast<void>(world.query<Census>());
    std::string warning;
    const auto subscription =
        world.subscribe<Warning>([&](const Warning& sent) { warning = sent.text; });
    spy.store_fails = true;
    world.add({.mesh = cube()});
    while (warning.empty()) {
        world.build();
    }
    EXPECT_EQ(warning, "too many cells");
}

TEST(Stores, ThatAreOnlyWishedForAreNotWaitedFor)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    spy.hold_stores(true);
    auto guess = world.query<Guess>();
    world.add({.mesh = cube()});
    world.build();
    EXPECT_EQ(guess.objects(), std::nullopt);

    const std::jthread releaser([&] { spy.hold_stores(false); });
    auto census = world.query<Census>();
    world.settle();
    EXPECT_EQ(census.objects(), 1U);
    EXPECT_EQ(guess.objects(), 1U);
}

TEST(Stores, ThatAreOnlyWishedForMayFailOrBeUnbound)
{
    Spy spy;
    EXPECT_EQ(spied_on(spy, "").query<Guess>().objects(), std::nullopt);

    World world = spied_on(spy, "Census: bvh");
    std::string warning;
    const auto subscription =
        world.subscribe<Warning>([&](const Warning& sent) { warning = sent.text; });
    spy.store_fails = true;
    auto guess = world.query<Guess>();
    world.settle();
    EXPECT_EQ(warning, "too many cells");
    EXPECT_EQ(guess.objects(), std::nullopt);
    EXPECT_THAT([&] { static_cast<void>(world.query<Census>()); }, refuses("too many cells"));
}

TEST(Stores, MoveWithTheirQueryWhileTheyWork)
{
    Spy spy;
    World world = spied_on(spy, "Census: bvh");
    auto census = world.query<Census>();
    for (std::size_t count = 1; count <= 50; ++count) {
        world.add({.mesh = cube()});
        if (count % 2 == 0) {
            world.bind("Census", count % 4 == 0 ? "bvh" : "octree");
        }
        world.build();
    }
    world.settle();
    EXPECT_EQ(census.objects(), 50U);
}

} // namespace
} // namespace atrium::testing
