#include <atrium/acoustics.hpp>
#include <sound/air_routes.hpp>

#include "../outdoors/land.hpp"
#include "scenes.hpp"

namespace atrium::testing {
namespace {

constexpr LayerMask for_players = 4;

/// A world in which sound heeds only the layer that objects are on by default.
World world_heeding_one_layer()
{
    return World(
        config_with("acoustics", Value::parse("{layers: 1, reverb_rays: 64}", "settings")));
}

/// What is heard after half a second of following, which culls sources by the rooms.
Propagation followed(World& world, const Vec3& source, const Vec3& listener)
{
    world.build();
    auto acoustics = world.query<Acoustics>();
    world.settle();
    const FollowedSource one{1, {source}, -20};
    Propagation heard;
    for (int step = 0; step < 5; ++step) {
        acoustics.follow({&one, 1}, {listener}, 0.1F, {&heard, 1});
    }
    heard.paths = {};
    return heard;
}

TEST(SoundLayers, AirPathIsBlockedOnlyByTheLayersAskedFor)
{
    World world = world_heeding_one_layer();
    world.add({.mesh = box({-0.1F, -3, -3}, {0.1F, 3, 3})});
    world.add({.mesh = box({-0.1F, -9, -9}, {0.1F, 9, 9}), .layers = for_players});
    world.build();
    auto paths = world.query<AirPath>();
    const auto length = [&](LayerMask layers) {
        return paths.shortest({-4.1F, 0, 0}, {4.1F, 0, 0}, layers).value().length;
    };
    for (int round = 0; round < 2; ++round) {
        EXPECT_NEAR(length(all_layers), 2 * std::hypot(4.0F, 9.0F) + 0.2F, 0.02F);
        EXPECT_NEAR(length(1), 10.2F, 0.02F);
        EXPECT_NEAR(length(2), 8.2F, 1e-4F);
    }
    EXPECT_FALSE(paths.shortest({0, 5, 0}, {4, 0, 0}));
    EXPECT_TRUE(paths.shortest({0, 5, 0}, {4, 0, 0}, 1));
}

TEST(SoundLayers, ABarrierInADoorwayChangesNothing)
{
    const Vec3 den(2, 1.5F, 6);
    const Vec3 hall(9, 1.5F, 6);
    World bare = world_heeding_one_layer();
    add_den_and_hall(bare);
    const Propagation open = followed(bare, hall, den);
    // The thickest is too thick for the rooms to give it a portal.
    for (const auto& [role, half] :
         {std::pair(Role::prop, 0.1F), std::pair(Role::architecture, 0.1F),
          std::pair(Role::architecture, 0.8F)}) {
        World world = world_heeding_one_layer();
        add_den_and_hall(world);
        world.add({.mesh = box({5.1F - half, 0, 1}, {5.1F + half, 2, 2}),
                   .material = "felt",
                   .role = role,
                   .layers = for_players});
        const Propagation heard = followed(world, hall, den);
        EXPECT_NEAR(heard.loss_db[1], open.loss_db[1], 0.1F) << half;
        EXPECT_LT(degrees_between(heard.direction, open.direction), 1) << half;
        if (half < 0.5F) {
            EXPECT_NEAR(heard.send_loss_db[1], open.send_loss_db[1], 2.5F);
            EXPECT_NEAR(heard.width, open.width, 3);
        }
    }
}

TEST(SoundLayers, FoliageThatIsArchitectureOnlyTakesItsToll)
{
    const Vec3 den(2, 1.5F, 6);
    const Vec3 hall(9, 1.5F, 6);
    World world = world_heeding_one_layer();
    add_den_and_hall(world);
    const Propagation open = followed(world, hall, den);
    world.add({.mesh = box({4, -1, -1}, {16, 4, 11}), .material = "foliage"});
    EXPECT_NEAR(followed(world, hall, den).loss_db[1], open.loss_db[1] + 0.5F, 0.1F);
}

TEST(SoundLayers, ABarrierNeitherReflectsNorHoldsASource)
{
    World world = world_heeding_one_layer();
    for (const ObjectId slab : add_room(world, {10, 4, 10}, absorbing(0.02F))) {
        world.update(slab, {.layers = for_players});
    }
    world.add({.mesh = box({1, 0, 1}, {4, 3, 4}), .layers = for_players});
    world.add({.mesh = box({60, -99, -99}, {61, 99, 99}), .layers = for_players});
    world.build();
    auto acoustics = world.query<Acoustics>();
    world.settle();
    const Reverb reverb = acoustics.reverb({{7, 1.5F, 2}});
    EXPECT_EQ(reverb.wet_db, -silence_db);
    EXPECT_EQ(reverb.echo.loss_db, silence_db);
    EXPECT_NEAR(acoustics.propagate({{2, 1.5F, 2}}, {{7, 1.5F, 2}}).length, 5, 1e-4F);
}

TEST(SoundLayers, OnlyEditsThatSoundHeedsRestartItsSearch)
{
    World world = world_heeding_one_layer();
    add_wall(world, 2, 0.2F, "concrete");
    const ObjectId barrier =
        world.add({.mesh = box({1, -5, -5}, {1.2F, 5, 5}), .layers = for_players});
    world.build();
    auto routes = world.query<sound::AirRoutes>();
    const auto restarts_after = [&](const ObjectUpdate& update) {
        world.update(barrier, update);
        world.build();
        return routes.restart({});
    };
    routes.restart({});
    EXPECT_FALSE(restarts_after({.position = Vec3(0.1F, 0, 0)}));
    EXPECT_TRUE(restarts_after({.layers = 1}));
    EXPECT_TRUE(restarts_after({.layers = for_players}));
}

TEST(SoundLayers, FieldsIgnoreTerrainAndBuildingsOnOtherLayers)
{
    World world = world_heeding_one_layer();
    const ObjectId ridge = add_ridge(world, 30);
    add_field(world, "river", {.voices = 1}).paint("river", {.from = {200, 100}, .radius = 4}, 1);
    world.add({.mesh = box({60, -9, 0}, {61, 99, 256}), .layers = for_players});
    world.build();
    auto ambience = world.query<Ambience>();
    const Endpoint listener{{50, 1.7F, 100}};
    EXPECT_GT(ambience.emitters(listener).front().loss_db[1], 10);
    world.update(ridge, {.layers = for_players});
    world.build();
    const Emitter emitter = ambience.emitters(listener).front();
    EXPECT_NEAR(emitter.loss_db[1], 0, 1e-3F);
    EXPECT_EQ(emitter.in_sight, 1);
}

} // namespace
} // namespace atrium::testing
