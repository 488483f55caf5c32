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
