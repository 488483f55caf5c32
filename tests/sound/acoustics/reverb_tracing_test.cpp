#include <gmock/gmock.h>

#include <atrium/acoustics.hpp>

#include "scenes.hpp"

namespace atrium::testing {
namespace {

void add_hamlet(World& world, float meadow_width)
{
    const float half = meadow_width / 2;
    world.add({.mesh = box({-half, -1, -half}, {half, 0, half}), .material = "grass"});
    for (const Vec3& corner :
         {Vec3(10, 0, -4), Vec3(-24, 0, 6), Vec3(-4, 0, 22), Vec3(2, 0, -30)}) {
        world.add({.mesh = box(corner, corner + Vec3(8, 6, 8)), .material = "brick"});
    }
    world.build();
}

/// Follows no source, and returns the listener's reverb.
Reverb followed_reverb(Acoustics& acoustics, const Vec3& ear, float dt, std::size_t most = 4)
{
    acoustics.follow({}, {ear}, dt, {});
    return acoustics.followed_reverbs(most).front().reverb;
}

/// The share of 5 cm steps across the hamlet that change the decay time by 5% or more.
float share_of_jumps(FunctionRef<Reverb(const Vec3&)> reverb_at)
{
    constexpr int steps = 120;
    int jumps = 0;
    float before = 0;
    for (int step = 0; step <= steps; ++step) {
        const Vec3 ear = Vec3(0, 1.6F, 0) + static_cast<float>(step) * Vec3(0.04F, 0, 0.03F);
        const float decay = reverb_at(ear).decay_s[1];
        EXPECT_GT(decay, 0);
        jumps += step > 0 && std::abs(decay - before) >= 0.05F * before ? 1 : 0;
        before = decay;
    }
    return static_cast<float>(jumps) / steps;
}

TEST(ReverbTracing, FarFlatGroundAddsNothing)
{
    for (const float width : {100.0F, 2000.0F, 20000.0F}) {
        World world;
        add_hamlet(world, width);
        const Reverb reverb = world.query<Acoustics>().reverb({{0, 1.6F, 0}});
        EXPECT_THAT(reverb.decay_s, ::testing::Each(::testing::FloatNear(0.4F, 0.15F))) << width;
        EXPECT_LT(reverb.mean_free_path, 15) << width;
    }
}

TEST(ReverbTracing, TheDecayChangesLittleInAStep)
{
    World world;
    add_hamlet(world, 2000);
    auto acoustics = world.query<Acoustics>();
    EXPECT_LT(share_of_jumps([&](const Vec3& ear) { return acoustics.reverb({ear}); }), 0.05F);
    EXPECT_LT(
        share_of_jumps([&](const Vec3& ear) { return followed_reverb(acoustics, ear, 0.033F); }),
        0.05F);
}

TEST(ReverbTracing, AProbeBeyondAWallDoesNotCount)
{
    World world;
    add_den_and_hall(world);
    world.build();
    auto acoustics = world.query<Acoustics>();
    EXPECT_LT(acoustics.reverb({{4.95F, 1.5F, 8}}).decay_s[1], 0.3F);
    EXPECT_GT(acoustics.reverb({{5.25F, 1.5F, 8}}).decay_s[1], 4);
}

TEST(ReverbTracing, StartsRoughAndEndsTheSameHoweverItIsSliced)
{
    World world;
    add_room(world, {5, 3, 4}, absorbing(0.05F));
    world.build();
    const Vec3 ear(2, 1.5F, 2);
    auto at_once = world.query<Acoustics>();
    auto sliced = world.query<Acoustics>();
    world.settle();
    const Reverb full = followed_reverb(at_once, ear, 1);

    const Reverb rough = followed_reverb(sliced, ear, 0);
    EXPECT_NEAR(rough.decay_s[1], full.decay_s[1], 0.15F * full.decay_s[1]);
    EXPECT_NEAR(rough.wet_db, full.wet_db, 2);
    int calls = 0;
    while (calls < 100 && followed_reverb(sliced, ear, 0.005F).decay_s != full.decay_s) {
        ++calls;
    }
    EXPECT_GT(calls, 20) << "each call does only a small part";
    EXPECT_LT(calls, 100);
}

TEST(ReverbTracing, KeepsItsPaceIfItIsAskedLessOftenThanSourcesAreFollowed)
{
    World world;
    add_room(world, {5, 3, 4}, absorbing(0.05F));
    world.build();
    const Vec3 ear(2, 1.5F, 2);
    auto at_once = world.query<Acoustics>();
    auto seldom = world.query<Acoustics>();
    world.settle();
    Reverb reverb;
    for (int frame = 1; frame <= 50; ++frame) {
        seldom.follow({}, {ear}, 0.01F, {});
        if (frame % 10 == 0) {
            reverb = seldom.followed_reverbs().front().reverb;
        }
    }
    EXPECT_EQ(reverb.decay_s, followed_reverb(at_once, ear, 1).decay_s);
}

TEST(ReverbTracing, ATraceThatIsNoLongerAskedForLetsGoOfItsSnapshot)
{
    for (const bool asks_for_none : {false, true}) {
        World world;
        add_room(world, {5, 3, 4}, absorbing(0.05F));
        const ObjectId prop = world.add({.mesh = box({4, 0, 3}, {5, 1, 4}), .role = Role::prop});
        world.build();
        const std::weak_ptr<const MeshPart> part = world.find(prop)->mesh.parts().front();
        auto acoustics = world.query<Acoustics>();
        const Vec3 ear(2, 1.5F, 2);
        followed_reverb(acoustics, ear, 0.02F);
        world.remove(prop);
        for (int frame = 0; frame < 30; ++frame) {
            world.add({.mesh = box({1, 0, 1}, {1.1F, 1, 1.1F}), .role = Role::prop});
            world.build();
            world.settle();
            acoustics.follow({}, {ear}, 0.1F, {});
            if (asks_for_none) {
                EXPECT_TRUE(acoustics.followed_reverbs(0).empty());
            }
        }
        EXPECT_TRUE(part.expired()) << asks_for_none;
    }
}

TEST(ReverbTracing, AListenerWhoIsPutElsewhereHearsThatPlaceAtOnce)
{
    World world;
    add_den_and_hall(world);
    world.build();
    auto acoustics = world.query<Acoustics>();
    world.settle();
    EXPECT_GT(followed_reverb(acoustics, {10, 1.5F, 5}, 1).decay_s[1], 3);
    EXPECT_LT(followed_reverb(acoustics, {2, 1.5F, 8}, 0.005F).decay_s[1], 0.5F);
}

TEST(ReverbTracing, KeepsItsRaysInALiftThatMoves)
{
    World world(config_with("acoustics", Value::parse("{rooms: false}", "settings")));
    const auto slabs = add_room(world, {2, 2.5F, 2}, absorbing(0.05F));
    world.build();
    auto acoustics = world.query<Acoustics>();
    const Vec3 ear(1, 1.5F, 1);
    const float at_rest = acoustics.reverb({ear}).decay_s[1];
    for (int frame = 0; frame < 60; ++frame) {
        const Vec3 rise(0, 0.1F * static_cast<float>(frame), 0);
        for (const ObjectId slab : slabs) {
            world.update(slab, {.position = rise});
        }
        world.build();
        EXPECT_NEAR(followed_reverb(acoustics, ear + rise, 0.016F).decay_s[1], at_rest,
                    0.15F * at_rest);
    }
}

TEST(ReverbTracing, TheTailOfTheRoomNextDoorIsLeftToThatRoomsReverb)
{
    World world;
    add_den_and_hall(world);
    world.build();
    auto with_hall = world.query<Acoustics>();
    auto alone = world.query<Acoustics>();
    world.settle();
    const Vec3 ear(2, 1.5F, 1.5F);
    EXPECT_LT(followed_reverb(with_hall, ear, 1).decay_s[1], 0.5F);
    EXPECT_GT(followed_reverb(alone, ear, 1, 1).decay_s[1], 1);
}

/// The loss at 1 kHz of the direct sound and of the echo, where a wall stands before a cliff.
std::pair<float, float> losses_before_a_cliff(const Vec3& source, const Vec3& listener,
                                              const Box& wall)
{
    World world(config_with("acoustics", Value::parse("{rooms: false}", "settings")));
    add_cliff(world, 100);
    world.add({.mesh = box(wall.min(), wall.max())});
    world.build();
    auto acoustics = world.query<Acoustics>();
    const FollowedSource followed{1, {source}};
    Propagation heard;
    for (int step = 0; step < 5; ++step) {
        acoustics.follow({&followed, 1}, {listener}, 0.2F, {&heard, 1});
        EXPECT_NEAR(acoustics.followed_reverbs().front().reverb.echo.distance, 100, 5);
    }
    return {heard.loss_db[1], heard.loss_db[1] + heard.echo_extra_loss_db[1]};
}

TEST(EchoOcclusion, FollowsTheWayToTheCliffAndNotTheDirectOne)
{
    const Vec3 source(0, 1.5F, 30);
    const Vec3 listener(0, 1.5F, 0);
    const auto [hidden, its_echo] =
        losses_before_a_cliff(source, listener, {Vec3(-2, 0, 28), Vec3(0.5F, 4, 28.3F)});
    EXPECT_GT(hidden, 5);
    EXPECT_LT(its_echo, 1);

    const auto [in_sight, screened] =
        losses_before_a_cliff(source, listener, {Vec3(0.5F, 0, 28), Vec3(0.8F, 4, 32)});
    EXPECT_EQ(in_sight, 0);
    EXPECT_GT(screened, 15);
}

TEST(EchoOcclusion, DoesNotDependOnTheOrderOfTheSources)
{
    World world(config_with("acoustics", Value::parse("{rooms: false}", "settings")));
    add_cliff(world, 100);
    world.add({.mesh = box({0.5F, 0, 20}, {0.8F, 4, 40})});
    world.build();
    std::vector<FollowedSource> sources;
    sources.reserve(40);
    for (std::uint64_t id = 0; id < 40; ++id) {
        sources.push_back({id, {{0, 1.5F, 25 + 0.25F * static_cast<float>(id)}}});
    }
    const std::vector reversed(sources.rbegin(), sources.rend());
    auto forward = world.query<Acoustics>();
    auto backward = world.query<Acoustics>();
    const Vec3 ear(0, 1.5F, 0);
    followed_reverb(forward, ear, 1);
    followed_reverb(backward, ear, 1);
    std::vector<Propagation> one(sources.size());
    std::vector<Propagation> other(sources.size());
    for (int step = 0; step < 20; ++step) {
        forward.follow(sources, {ear}, 0.01F, one);
        backward.follow(reversed, {ear}, 0.01F, other);
        for (std::size_t i = 0; i < one.size(); ++i) {
            ASSERT_EQ(one[i].echo_extra_loss_db, other.rbegin()[i].echo_extra_loss_db) << i;
        }
    }
    EXPECT_GT(one.front().echo_extra_loss_db[1], 15);
}

} // namespace
} // namespace atrium::testing
