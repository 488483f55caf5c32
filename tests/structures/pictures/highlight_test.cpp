#include <atrium/collision_highlight.hpp>
#include <atrium/container.hpp>

#include "still_life.hpp"

namespace atrium::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

bool is_yellow(const Eigen::Array3i& colour)
{
    return colour[0] > 180 && colour[1] > 160 && colour[2] < 70;
}

Value with_highlight(const std::string& settings)
{
    Value config = default_config();
    config["plugins"].set("collision_highlight", Value::parse(settings, "test"));
    return config;
}

TEST(CollisionHighlight, TurnsACollidingPairYellowUntilItParts)
{
    StillLife scene(with_highlight("{}"));
    const std::array<Vec3, 3> places{Vec3(-3, 1, 0), Vec3(-2.2F, 1.2F, 0), Vec3(2, 1, 0)};
    std::vector<ObjectId> crates;
    std::ranges::transform(places, std::back_inserter(crates), [&](const Vec3& place) {
        return scene.world.add({.mesh = cube(), .position = place});
    });
    const Picture& picture = scene.render();
    EXPECT_TRUE(is_yellow(scene.colour_at(places[0])));
    EXPECT_TRUE(is_yellow(scene.colour_at(places[1])));
    EXPECT_FALSE(is_yellow(scene.colour_at(places[2])));
    EXPECT_FALSE(is_yellow(scene.colour_at({0, 0, 2})));

    scene.world.update(crates[1], {.position = Vec3(-1, 1.2F, 0)});
    scene.render();
    EXPECT_TRUE(std::ranges::none_of(picture.pixels, is_yellow, channels));
}

TEST(CollisionHighlight, TellsAnySubscriberAfterEachBuild)
{
    World world(with_highlight("{marks: props}"));
    std::vector<ObjectId> marked;
    const Subscription subscription = world.subscribe<Highlight>([&](const Highlight& highlight) {
        EXPECT_EQ(highlight.colour, CollisionHighlight::yellow);
        marked.assign(highlight.objects.begin(), highlight.objects.end());
    });
    const ObjectId wall = world.add({.mesh = cube()});
    const ObjectId prop = world.add({.mesh = cube({0.5F, 0, 0}), .role = Role::prop});
    world.build();
    EXPECT_THAT(marked, ElementsAre(prop));
    world.service<CollisionHighlight>().mark(CollisionHighlight::Marks::all);
    world.build();
    EXPECT_THAT(marked, ElementsAre(wall, prop));
    world.service<CollisionHighlight>().mark(CollisionHighlight::Marks::none);
    world.build();
    EXPECT_THAT(marked, IsEmpty());
}

TEST(CollisionHighlight, AsksNothingOfAWorldThatHasOnlyListedIt)
{
    World world(Value::parse("plugins: {cds_container: {queries: {RayShooting: bvh}}}", "test"));
    EXPECT_NE(world.service<Container>().survey()["plugins"].find("collision_highlight"), nullptr);
    EXPECT_NO_THROW(world.build());
}

TEST(Highlight, DoesNotPassToAnObjectThatTakesTheSameSlot)
{
    StillLife scene;
    const ObjectId first = scene.world.add({.mesh = cube({0, 1, 0})});
    scene.world.send(Highlight{"test", {&first, 1}, CollisionHighlight::yellow});
    scene.render();
    EXPECT_TRUE(is_yellow(scene.colour_at({0, 1, 0})));
    scene.world.remove(first);
    ASSERT_EQ(scene.world.add({.mesh = cube({0, 1, 0})}).slot, first.slot);
    scene.render();
    EXPECT_FALSE(is_yellow(scene.colour_at({0, 1, 0})));
}

} // namespace
} // namespace atrium::testing
