#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

using ::testing::ElementsAre;

struct Ping {
    static constexpr std::string_view id = "test.ping/1";
    int number;
};

TEST(Messages, EachEditAndBuildIsAnnouncedInOrder)
{
    World world;
    std::vector<std::string> heard;
    const std::array subscriptions{
        world.subscribe<ObjectAdded>(
            [&](const auto& added) { heard.push_back("add " + added.object.name); }),
        world.subscribe<ObjectUpdated>([&](const auto& moved) {
            heard.push_back("update by " + std::to_string(std::lround(moved.after.position.x() -
                                                                      moved.before.position.x())));
        }),
        world.subscribe<ObjectRebuilt>(
            [&](const auto& rebuilt) { heard.push_back("rebuild " + rebuilt.after.name); }),
        world.subscribe<ObjectRemoved>(
            [&](const auto& gone) { heard.push_back("remove " + gone.object.name); }),
        world.subscribe<Built>([&](const Built& built) {
            heard.push_back("built " + std::to_string(built.frame.number()));
            const Snapshot latest = world.snapshot();
            EXPECT_EQ(&latest.frame(), &built.frame);
        }),
        world.subscribe<Build>([&](const Build& build) {
            heard.push_back("build of " + std::to_string(build.frame->object_count()));
            EXPECT_EQ(build.dt, 0.25F);
        })};

    const ObjectId door = world.add({.name = "door", .mesh = cube()});
    world.update(door, {.position = Vec3(3, 0, 0)});
    world.rebuild(door, cube({0, 0, 0}, 2));
    world.build(0.25F);
    world.remove(door);
    EXPECT_THAT(heard, ElementsAre("add door", "update by 3", "rebuild door", "build of 1",
                                   "built 1", "remove door"));
}

TEST(Messages, ARebuildTellsWhereItChangedInTheWorld)
{
    World world;
    Box changed;
    const auto subscription =
        world.subscribe<ObjectRebuilt>([&](const auto& rebuilt) { changed = rebuilt.changed; });
    const ObjectId id = world.add({.mesh = box({0, 0, 0}, {1, 1, 1}), .position = {10, 0, 0}});
    world.rebuild(id, box({0, 0, 0}, {4, 1, 1}));
    EXPECT_TRUE(changed.isApprox(Box(Vec3(10, 0, 0), Vec3(14, 1, 1))));
    world.rebuild(id, box({0, 0, 0}, {5, 1, 1}), Box(Vec3(4, 0, 0), Vec3(9, 1, 1)));
    EXPECT_TRUE(changed.isApprox(Box(Vec3(14, 0, 0), Vec3(15, 1, 1))));
}

TEST(Messages, SubscribersMayComeAndGoWhileOneIsDelivered)
{
    World world;
    std::vector<int> heard;
    Subscription second;
    Subscription late;
    Subscription first = world.subscribe<Ping>([&](const Ping& ping) {
        heard.push_back(ping.number);
        late = world.subscribe<Ping>([&](const Ping& next) { heard.push_back(100 * next.number); });
        second = {};
        first = {};
    });
    second = world.subscribe<Ping>([&](const Ping& ping) { heard.push_back(-ping.number); });
    world.send(Ping{1});
    world.send(Ping{2});
    EXPECT_THAT(heard, ElementsAre(1, 200));
}

TEST(Messages, ASubscriberThatThrowsKeepsNothingFromTheOthers)
{
    World world;
    int heard = 0;
    const auto thrower = world.subscribe<Ping>([](const Ping& /*ping*/) { throw Error("no"); });
    const auto listener = world.subscribe<Ping>([&](const Ping& ping) { heard = ping.number; });
    EXPECT_THAT([&] { world.send(Ping{5}); }, refuses("no"));
    EXPECT_EQ(heard, 5);
}

TEST(Messages, EditsWaitUntilBuilt)
{
    World world;
    const auto early = world.subscribe<Build>([&](const Build& /*build*/) {
        EXPECT_THAT([&] { world.add({}); }, refuses("wait for Built"));
    });
    const auto late =
        world.subscribe<Built>([&](const Built& /*built*/) { world.add({.name = "next"}); });
    world.build();
    EXPECT_NE(world.find("next"), nullptr);
    EXPECT_EQ(frame_of(world.snapshot()).object_count(), 0U);
}

TEST(Messages, WhatIsAlreadyDoneStandsIfASubscriberThrows)
{
    World world;
    const auto on_add =
        world.subscribe<ObjectAdded>([](const auto& /*added*/) { throw Error("no"); });
    const auto on_built = world.subscribe<Built>([](const auto& /*built*/) { throw Error("no"); });
    EXPECT_THAT([&] { world.add({.name = "a"}); }, refuses("no"));
    EXPECT_THAT([&] { world.build(); }, refuses("no"));
    EXPECT_NE(frame_of(world.snapshot()).find("a"), nullptr);
}

} // namespace
} // namespace atrium::testing
