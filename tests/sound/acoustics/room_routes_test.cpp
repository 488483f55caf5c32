// Routes through the weak spots of heavy walls, which only the graph of rooms finds.

#include <functional>
#include <random>

#include <atrium/acoustics.hpp>

#include "scenes.hpp"
#include "support/errors.hpp"

namespace atrium::testing {
namespace {

/// Bunkers whose walls pass nothing, and whose hatches are too heavy for the search through the
/// air.
struct Bunkers {
    Bunkers()
    {
        world.define("armour", Material{.loss_db = {130, 130, 130}, .thickness = 0.2F});
        world.define("hatch", Material{.loss_db = {30, 36, 40}, .thickness = 0.2F});
    }

    void add(const Vec3& min, const Vec3& max, const char* material = "armour")
    {
        world.add({.mesh = box(min, max), .material = material});
    }

    /// A wall along z, with a hatch of 1 m that begins at each of these.
    void add_wall(float x, float length, std::initializer_list<float> hatches)
    {
        float z = 0;
        for (const float hatch : hatches) {
            add({x, 0, z}, {x + 0.2F, 3, hatch});
            add({x, 0, hatch}, {x + 0.2F, 3, hatch + 1}, "hatch");
            z = hatch + 1;
        }
        add({x, 0, z}, {x + 0.2F, 3, length});
    }

    /// The floor, the roof and the two ends.
    void add_shell(float from, float to, float length)
    {
        add({from, -0.2F, -0.2F}, {to, 0, length + 0.2F});
        add({from, 3, -0.2F}, {to, 3.2F, length + 0.2F});
        add({from, 0, -0.2F}, {to, 3, 0});
        add({from, 0, length}, {to, 3, length + 0.2F});
    }

    Acoustics settled()
    {
        world.build();
        auto acoustics = world.query<Acoustics>();
        world.settle();
        return acoustics;
    }

    World world;
};

TEST(RoomRoutes, ReachAHatchFarBeyondBothEndsWhateverElseIsAsked)
{
    Bunkers site;
    site.add_shell(0, 8.2F, 20);
    site.add_wall(0, 20, {});
    site.add_wall(4, 20, {17});
    site.add_wall(8, 20, {});
    Acoustics acoustics = site.settled();
    const Endpoint listener{{2, 1.5F, 2}};
    const std::array sources{Endpoint{{6, 1.5F, 2}}, Endpoint{{6, 1.5F, 19}}};
    const Bands alone = acoustics.propagate(sources[0], listener).loss_db;
    // 36 dB for the hatch, and 53 for a detour of 27 m.
    EXPECT_NEAR(alone[1], 89, 3);
    std::array<Propagation, 2> together;
    acoustics.propagate(sources, listener, together);
    EXPECT_EQ(together[0].loss_db, alone);
}

TEST(RoomRoutes, GiveTheSameLossWithTheEndsSwapped)
{
    Bunkers site;
    site.add_shell(0, 8.2F, 16);
    site.add_wall(0, 16, {7});
    site.add_wall(4, 16, {1, 8, 14});
    site.add_wall(8, 16, {2, 6, 13});
    Acoustics acoustics = site.settled();
    std::mt19937 random(1);
    std::uniform_real_distribution<float> along(0.5F, 15.5F);
    for (int pair = 0; pair < 12; ++pair) {
        const Endpoint inside{{pair % 2 == 0 ? 2.0F : 6.0F, 1.5F, along(random)}};
        const Endpoint outside{{11, 1.5F, along(random)}};
        const float inward_db = acoustics.propagate(outside, inside).loss_db[0];
        EXPECT_LT(inward_db, 110);
        EXPECT_NEAR(acoustics.propagate(inside, outside).loss_db[0], inward_db, 1) << pair;
    }
}

TEST(RoomRoutes, LeadFromOneBuildingIntoAnotherInAGamesLoop)
{
    Bunkers site;
    for (const float x : {0.0F, 14.0F}) {
        site.add_shell(x, x + 4.2F, 6);
        site.add_wall(x, 6, {4});
        site.add_wall(x + 4, 6, {4});
    }
    Acoustics acoustics = site.settled();
    const FollowedSource source{1, {{16, 1.5F, 2}}, 30};
    const Endpoint listener{{2, 1.5F, 2}};
    Propagation heard;
    for (int step = 0; step < 100; ++step) {
        acoustics.follow({&source, 1}, listener, 0.005F, {&heard, 1});
    }
    const float followed_db = heard.loss_db[0];
    EXPECT_LT(followed_db, 85);
    EXPECT_NEAR(followed_db, acoustics.propagate(source.place, listener).loss_db[0], 1);
}

TEST(RoomRoutes, AHandleThatHasSeenEditsAnswersAsANewOneDoes)
{
    World world;
    add_den_and_hall(world);
    const ObjectId door = add_door(world, {15, 20, 25}, Role::prop);
    world.build();
    auto old = world.query<Acoustics>();
    const std::array<std::function<void()>, 5> edits{
        [] {}, [&] { world.update(door, {.position = Vec3(5.07F, 0, 1.5F)}); },
        [&] {
            world.add({.mesh = box({6, 0, 3}, {14, 0.3F, 9}), .material = "felt"});
        },
        [&] {
            world.define("door", Material{.loss_db = {2, 2, 2}, .thickness = 0.06F});
        },
        [&] { world.remove(door); }};
    std::vector<float> sends_db;
    for (const auto& edit : edits) {
        edit();
        world.build();
        world.settle();
        auto fresh = world.query<Acoustics>();
        const Endpoint source{{9, 1.5F, 6}};
        const Endpoint listener{{2, 1.5F, 3}};
        sends_db.push_back(old.propagate(source, listener).send_loss_db[1]);
        EXPECT_NEAR(sends_db.back(), fresh.propagate(source, listener).send_loss_db[1], 1e-3);
    }
    EXPECT_LT(sends_db[1], sends_db[0] - 10) << "the door has slid half open";
    EXPECT_GT(sends_db[2], sends_db[1] + 3) << "the carpet deadens the hall";
}

} // namespace
} // namespace atrium::testing
