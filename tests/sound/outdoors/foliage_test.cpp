#include <random>

#include <atrium/acoustics.hpp>

#include "../acoustics/scenes.hpp"
#include "land.hpp"

namespace atrium::testing {
namespace {

/// A world without rooms, which foliage does not need.
struct Woodland {
    ObjectId add_wood(const Vec3& min, const Vec3& max, const char* material = "foliage")
    {
        return world.add({.mesh = box(min, max), .material = material, .role = Role::prop});
    }

    void paint_wood(const char* name, float from_x, float to_x, float strength = 1)
    {
        add_field(world, name, {.foliage = FieldFoliage{}})
            .fill(name, {MapPoint(from_x, 0), MapPoint(to_x, 128)}, strength);
    }

    Bands loss(const Vec3& source, const Vec3& listener)
    {
        world.build();
        return acoustics.propagate({source}, {listener}).loss_db;
    }

    World world{config_with("acoustics", Value::parse("{rooms: false, layers: 3}", "settings"))};
    Acoustics acoustics = world.query<Acoustics>();
};

auto is_loss_of_foliage(float metres, float tolerance = 0.05F)
{
    return ::testing::Pointwise(::testing::FloatNear(tolerance),
                                Bands{0.04F * metres, 0.06F * metres, 0.1F * metres});
}

TEST(Foliage, CostsByTheMetreUpTo200)
{
    Woodland land;
    land.add_wood({0, -5, -50}, {500, 20, 50});
    for (const float depth : {0.0F, 1.0F, 15.0F, 100.0F, 200.0F, 450.0F}) {
        EXPECT_THAT(land.loss({depth, 2, 0}, {-7, 2, 0}),
                    is_loss_of_foliage(std::min(depth, 200.0F)));
    }
    // Ends in foliage stay where they are, and the path is straight.
    const Propagation inside = land.acoustics.propagate({{20, 2, 0}}, {{70, 2, 0}});
    EXPECT_THAT(inside.loss_db, is_loss_of_foliage(50));
    ASSERT_EQ(inside.paths.size(), 1);
    EXPECT_EQ(inside.paths.front().kind, PathKind::direct);
    EXPECT_EQ(land.acoustics.reverb({{20, 2, 0}}).wet_db, -silence_db);
    auto paths = land.world.query<AirPath>();
    EXPECT_FLOAT_EQ(paths.shortest({-7, 2, 0}, {20, 2, 0}).value().length, 27);
}

TEST(Foliage, CountsOnlyTheDensestWhereItOverlaps)
{
    Woodland land;
    land.add_wood({20, -5, 0}, {80, 20, 128});
    land.add_wood({50, -5, 0}, {120, 20, 128});
    land.paint_wood("wood", 30, 100);
    land.paint_wood("copse", 40, 60);
    EXPECT_THAT(land.loss({0, 2, 60}, {200, 2, 60}), is_loss_of_foliage(100));
    land.world.define(
        "thicket",
        Material{.loss_db = {0.8F, 1.2F, 2}, .thickness = 10, .falloff = Falloff::foliage});
    land.add_wood({60, -5, 0}, {70, 20, 128}, "thicket");
    EXPECT_THAT(land.loss({0, 2, 60}, {200, 2, 60}), is_loss_of_foliage(110));
}

TEST(Foliage, FollowsEditsOfObjectsLayersAndMaterials)
{
    Woodland land;
    const auto loss = [&] { return land.loss({-5, 0, 0}, {15, 0, 0}); };
    land.world.define("hedge", Material{});
    const ObjectId hedge = land.add_wood({0, -9, -9}, {10, 9, 9}, "hedge");
    EXPECT_GT(loss()[1], 20);
    land.world.define("hedge", Material{.loss_db = dense_foliage_db_per_metre,
                                        .thickness = 1,
                                        .falloff = Falloff::foliage});
    EXPECT_THAT(loss(), is_loss_of_foliage(10));
    land.world.update(hedge, {.position = Vec3(10, 0, 0)});
    EXPECT_THAT(loss(), is_loss_of_foliage(5));
    land.world.update(hedge, {.layers = 4});
    EXPECT_THAT(loss(), is_loss_of_foliage(0));
    land.world.update(hedge, {.material = "brick", .position = Vec3::Zero(), .layers = 2});
    EXPECT_GT(loss()[1], 20);
}

TEST(Foliage, ACrownPassesSoundAndItsTrunkDoesNot)
{
    Woodland land;
    const auto of_material = [&](const Mesh& mesh, const char* name) {
        const MeshPart& part = *mesh.parts().front();
        return Mesh(part.vertices, part.triangles,
                    std::vector(part.triangles.size(), land.world.material_id(name)));
    };
    const std::array parts{of_material(box({-2, -9, -2}, {2, 3, 2}), "wood"),
                           of_material(box({-10, 2, -10}, {10, 20, 10}), "foliage")};
    land.world.add({.mesh = Mesh::join(parts)});
    EXPECT_THAT(land.loss({-15, 9, 0}, {15, 9, 0}), is_loss_of_foliage(20));
    EXPECT_GT(land.loss({-5, -3, 0}, {5, -3, 0})[1], 10);
}

TEST(Foliage, ASheetCountsAsItsMaterialsThickness)
{
    Woodland land;
    land.world.add({.mesh = box({0, -9, -9}, {6, 9, 9}), .material = "foliage", .solid = false});
    EXPECT_THAT(land.loss({-5, 0, 0}, {16, 0, 0}), is_loss_of_foliage(2, 0.01F));
}

TEST(Foliage, MufflesPathsRoundAndThroughWalls)
{
    Woodland land;
    land.world.add({.mesh = box({0, -20, -20}, {0.05F, 2, 20}), .material = "hollow_wood"});
    const auto paths = [&] {
        land.world.build();
        const auto found = land.acoustics.propagate({{-20, 0, 0}}, {{20, 0, 0}}).paths;
        return std::vector(found.begin(), found.end());
    };
    const std::vector<SoundPath> bare = paths();
    land.add_wood({-50, -50, -50}, {50, 50, 50});
    const std::vector<SoundPath> wooded = paths();
    ASSERT_EQ(wooded.size(), bare.size());
    EXPECT_EQ(wooded.front().kind, PathKind::diffracted);
    EXPECT_EQ(wooded.back().kind, PathKind::transmitted);
    for (std::size_t i = 0; i < bare.size(); ++i) {
        EXPECT_NEAR(wooded[i].loss_db[1] - bare[i].loss_db[1], 0.06F * bare[i].length, 0.02F);
    }
}

TEST(Foliage, IsContinuousAsAPathSlidesIntoItSidewaysOrFromAbove)
{
    for (const bool painted : {false, true}) {
        Woodland land;
        painted ? land.paint_wood("wood", 0, 256) : void(land.add_wood({0, -5, 0}, {256, 15, 128}));
        for (const Vec3& way : {Vec3(0, 0, -1), Vec3(0, -1, 0)}) {
            const Vec3 on_the_face = way.z() < 0 ? Vec3(20, 7, 128) : Vec3(20, 15, 60);
            float last = 0;
            for (int step = -100; step <= 100; ++step) {
                const Vec3 end = on_the_face + way * 0.05F * static_cast<float>(step);
                const float high_db = land.loss(end, end + Vec3(200, 0, 0))[2];
                ASSERT_NEAR(high_db, last, 1.5F) << painted << ' ' << step;
                last = high_db;
            }
            EXPECT_NEAR(last, 20, 0.05F);
        }
    }
}

TEST(Foliage, IsTheSameInBothDirections)
{
    Woodland land;
    land.paint_wood("wood", 100, 150, 0.7F);
    std::mt19937 random(1);
    const auto any_place = [&] {
        std::uniform_real_distribution<float> any(0, 1);
        return Vec3{256 * any(random), 20 * any(random), 256 * any(random)};
    };
    for (int tree = 0; tree < 300; ++tree) {
        const Vec3 corner = any_place();
        land.add_wood(corner, corner + Vec3::Constant(8));
    }
    float total_db = 0;
    for (int pair = 0; pair < 50; ++pair) {
        const Vec3 one = any_place();
        const Vec3 other = any_place();
        const float high_db = land.loss(one, other)[2];
        EXPECT_NEAR(high_db, land.loss(other, one)[2], 0.01F);
        total_db += high_db;
    }
    EXPECT_GT(total_db, 50);
}

TEST(VegetationMap, CostsByItsStrengthAndCanBeRepainted)
{
    Woodland land;
    land.paint_wood("wood", 50, 150, 0.5F);
    EXPECT_THAT(land.loss({-900, 2, 60}, {900, 2, 60}), is_loss_of_foliage(50));
    auto& fields = land.world.service<SoundFields>();
    fields.fill("wood", {MapPoint(50, 0), MapPoint(110, 128)}, 0);
    EXPECT_THAT(land.loss({0, 2, 60}, {200, 2, 60}), is_loss_of_foliage(20));
    fields.remove("wood");
    EXPECT_THAT(land.loss({0, 2, 60}, {200, 2, 60}), is_loss_of_foliage(0));
    EXPECT_THAT([&] { add_field(land.world, "bad", {.foliage = FieldFoliage{.height = -1}}); },
                refuses("height", "foliage"));
}

TEST(VegetationMap, StandsOnTheTerrain)
{
    Woodland land;
    land.world.service<Terrains>().add({}, raster_of(65, 65, [](float, float) { return 40.0F; }),
                                       {4, 4});
    land.paint_wood("wood", 50, 150);
    EXPECT_THAT(land.loss({10, 42, 60}, {200, 42, 60}), is_loss_of_foliage(100));
    EXPECT_THAT(land.loss({10, 58, 60}, {200, 58, 60}), is_loss_of_foliage(0));
}

TEST(Foliage, MufflesAFieldOnceWhetherOrNotABuildingHidesIt)
{
    for (const bool hidden : {false, true}) {
        Woodland land;
        add_field(land.world, "river", {.voices = 1})
            .paint("river", {.from = {200, 60}, .radius = 3}, 1);
        if (hidden) {
            land.world.add({.mesh = box({20, -20, 30}, {21, 4, 90})});
        }
        auto ambience = land.world.query<Ambience>();
        const Vec3 listener(10, 2, 60);
        const auto heard = [&] {
            land.world.build();
            const Emitter emitter = ambience.emitters({listener}).front();
            return emitter.heard(listener, land.acoustics.propagate({emitter.anchor}, {listener}));
        };
        const Propagation bare = heard();
        land.paint_wood("wood", 50, 150);
        const Propagation wooded = heard();
        EXPECT_EQ(bare.loss_db[1] > 5, hidden);
        EXPECT_NEAR(wooded.loss_db[1] - bare.loss_db[1], 6, 0.1F) << hidden;
        EXPECT_NEAR(wooded.send_loss_db[1] - bare.send_loss_db[1], 6, 0.1F) << hidden;
    }
}

} // namespace
} // namespace atrium::testing
