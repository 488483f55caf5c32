#include <set>

#include "still_life.hpp"

namespace atrium::testing {
namespace {

void furnish(World& world)
{
    world.define("mirror", Material());
    world.add({.mesh = box({-4, 0, -3.2F}, {4, 3, -3}), .material = "mirror"});
    world.add({.mesh = box({1, 0, 2}, {3, 2, 2.02F}), .material = "glass"});
    for (int i = 0; i < 12; ++i) {
        const auto step = static_cast<float>(i);
        world.add({.mesh = cube(),
                   .material = i % 2 == 0 ? "wood" : "metal",
                   .position = {3 * std::cos(step), 0.4F + step / 8, 2 * std::sin(step)},
                   .rotation = rotation_from_degrees({10 * step, 35 * step, 0}),
                   .scale = {i % 3 == 0 ? -1.0F : 1.0F, 1, 0.5F}});
    }
}

Picture furnished(const Value& config, float plan_metres)
{
    StillLife scene(config);
    furnish(scene.world);
    if (plan_metres > 0) {
        scene.camera = {.position = {0, 1, 0}, .plan_metres = plan_metres};
    }
    scene.settings.grid = true;
    return scene.render();
}

TEST(RayTracer, GivesTheSamePictureOnEveryStructure)
{
    for (const float plan_metres : {0.0F, 8.0F}) {
        const Picture oracle = furnished(all_on("brute_force"), plan_metres);
        EXPECT_GT(std::set(oracle.pixels.begin(), oracle.pixels.end()).size(), 50)
            << "it is not blank";
        for (const char* structure : {"bvh", "kdtree", "octree", "quadtree"}) {
            const Picture picture = furnished(all_on(structure), plan_metres);
            EXPECT_EQ(picture.pixels, oracle.pixels) << structure;
            EXPECT_EQ(picture.depths, oracle.depths) << structure;
        }
    }
}

TEST(RayTracer, GivesTheSamePictureOnOneThreadAndInBands)
{
    Value config = default_config();
    config["plugins"]["cds_container"].set("threads", 1);
    StillLife scene(config);
    furnish(scene.world);
    scene.settings.grid = true;
    for (const int row : {0, 13, 26, 39, 52}) {
        scene.settings.first_row = row;
        scene.settings.end_row = row + 13;
        scene.render();
    }
    EXPECT_EQ(scene.picture.pixels, furnished(default_config(), 0).pixels);
}

TEST(RayTracer, PutsThingsWhereTheLensSays)
{
    StillLife scene;
    scene.world.add({.mesh = cube({3, 0.5F, 1}), .material = "brick"});
    scene.camera.facing = {0, -1, -7};
    const Picture& picture = scene.render();
    const Vec3 face(3, 0.5F, 1.5F);
    const Lens lens(scene.camera, picture.columns, picture.rows);
    EXPECT_GT(lens.pixel_of(face).x(), 60);
    EXPECT_GT(lens.pixel_of(face).y(), 40);
    EXPECT_GT(scene.colour_at(face)[0], scene.colour_at(face)[2] + 50);
    EXPECT_NEAR(picture.depths[scene.index_of(face)], lens.depth_of(face), 0.1);
    EXPECT_EQ(picture.depths.front(), infinity);
    EXPECT_GT(channels(picture.pixels.front())[2], channels(picture.pixels.front())[0] + 20);
}

TEST(RayTracer, CastsShadows)
{
    StillLife scene;
    scene.world.add({.mesh = box({-9, 6, -2}, {0, 6.1F, 16})});
    scene.settings.occlusion_rays = 0;
    const Vec3 shaded(-1, 0, 0);
    const Vec3 sunlit(6, 0, -1);
    scene.render();
    EXPECT_GT(scene.colour_at(sunlit)[0], scene.colour_at(shaded)[0] + 15);
    scene.settings.shadows = false;
    scene.render();
    EXPECT_LE(scene.colour_at(sunlit)[0], scene.colour_at(shaded)[0]);
}

TEST(RayTracer, DarkensCorners)
{
    StillLife scene;
    scene.world.add({.mesh = box({-5, 0, -1}, {5, 3, 0})});
    scene.settings = {.shadows = false, .occlusion_rays = 0, .grid = false, .samples = 1};
    const Vec3 corner(0, 0, 0.3F);
    const Vec3 open(0, 0, 3);
    scene.render();
    const std::pair plain(scene.colour_at(corner)[0], scene.colour_at(open)[0]);
    scene.settings.occlusion_rays = 32;
    scene.render();
    EXPECT_LT(scene.colour_at(corner)[0], plain.first - 4);
    EXPECT_GE(scene.colour_at(open)[0], plain.second);
}

TEST(RayTracer, MirrorsWhatIsBehindTheCameraAndSeesThroughGlass)
{
    for (const auto& [material, carpet_z] :
         {std::pair("mirror", 9.0F), std::pair("glass", -5.0F)}) {
        StillLife scene;
        scene.world.define("mirror", Material());
        scene.world.add({.mesh = box({-2, 0, -0.01F}, {2, 3, 0}), .material = material});
        scene.world.add(
            {.mesh = box({-5, 0, carpet_z}, {5, 5, carpet_z + 0.1F}), .material = "brick"});
        scene.camera = {{0, 1.5F, 5}};
        const auto redness = [&] {
            scene.render();
            return scene.colour_at({0, 1.5F, 0})[0] - scene.colour_at({0, 1.5F, 0})[2];
        };
        EXPECT_GT(redness(), 25) << material;
        scene.settings.reflections = false;
        EXPECT_LT(redness(), 10) << material;
    }
}

/// Two rooms, seen from the western one through the doorway.
void build_two_rooms(StillLife& scene)
{
    for (const Box& wall :
         {Box(Vec3(-5, 3, -3), Vec3(5, 3.2F, 3)), Box(Vec3(-5.2F, 0, -3), Vec3(-5, 3, 3)),
          Box(Vec3(5, 0, -3), Vec3(5.2F, 3, 3)), Box(Vec3(-5, 0, -3.2F), Vec3(5, 3, -3)),
          Box(Vec3(-5, 0, 3), Vec3(5, 3, 3.2F)), Box(Vec3(0, 0, -3), Vec3(0.2F, 3, -0.5F)),
          Box(Vec3(0, 0, 0.5F), Vec3(0.2F, 3, 3)), Box(Vec3(0, 2, -0.5F), Vec3(0.2F, 3, 0.5F))}) {
        scene.world.add({.mesh = box(wall.min(), wall.max())});
    }
    scene.camera = {{-3, 1.5F, 0}, {1, 0, 0}};
}

TEST(RayTracer, ColoursByRoomAndByMaterial)
{
    StillLife scene;
    build_two_rooms(scene);
    scene.world.add({.mesh = cube({-0.5F, 1, 2}), .material = "stone", .role = Role::prop});
    const auto tint_at = [&](const Vec3& point) -> Vec3 {
        return scene.colour_at(point).cast<float>().matrix().normalized();
    };
    const Vec3 near(0, 1.5F, -1.5F);
    const Vec3 far(5, 1.5F, 0);
    const Vec3 prop(-1, 1, 1.7F);

    scene.settings.colouring = Colouring::room;
    scene.render();
    EXPECT_GT((tint_at(near) - tint_at(far)).norm(), 0.15);
    EXPECT_LT((tint_at(near) - tint_at(prop)).norm(), 0.05);
    scene.settings.colouring = Colouring::material;
    scene.render();
    EXPECT_LT((tint_at(near) - tint_at(far)).norm(), 0.05);
    EXPECT_GT((tint_at(near) - tint_at(prop)).norm(), 0.1);
}

TEST(RayTracer, ColoursByTheNodesOfTheBoundStructure)
{
    const auto heat = [](const char* structure) {
        StillLife scene(all_on(structure));
        furnish(scene.world);
        scene.settings = {.colouring = Colouring::nodes, .samples = 1};
        scene.camera.facing = {0, -1, -7};
        scene.render();
        EXPECT_GT(scene.colour_at({0, 1, 0}).sum(), channels(scene.picture.pixels.front()).sum())
            << structure;
        return scene.picture.pixels;
    };
    EXPECT_NE(heat("bvh"), heat("octree"));
}

TEST(RayTracer, CutsAPlanThroughWallsAndSheets)
{
    StillLife scene;
    build_two_rooms(scene);
    scene.world.add({.mesh = sheet_at(3.03F)});
    scene.camera = {.position = {0, 1.2F, 0}, .plan_metres = 7};
    scene.render();
    const int floor = scene.colour_at({-2, 0, 0}).sum();
    EXPECT_NEAR(scene.picture.depths[scene.index_of({-2, 0, 0})], 1.2, 1e-4);
    EXPECT_LT(scene.colour_at({0.1F, 0, 2}).sum(), floor - 80);
    EXPECT_LT(scene.colour_at({3.03F, 0, 1}).sum(), floor - 80);
    EXPECT_GT(scene.colour_at({0.1F, 0, 0}).sum(), floor - 80);
}

TEST(RayTracer, RefusesWhatItCannotDraw)
{
    StillLife scene;
    const auto with = [&](const Camera& camera, const RenderSettings& settings, int columns) {
        return [=, &scene] {
            Picture picture{columns, 4};
            scene.tracer.render(camera, settings, picture);
        };
    };
    EXPECT_THAT(with({.facing = Vec3::Zero()}, {}, 4), refuses("facing"));
    EXPECT_THAT(with({.position = {infinity, 0, 0}}, {}, 4), refuses("position"));
    EXPECT_THAT(with({.fov = 180}, {}, 4), refuses("fov"));
    EXPECT_THAT(with({}, {.samples = 0}, 4), refuses("samples"));
    EXPECT_THAT(with({}, {}, 100'000), refuses("8192"));
    EXPECT_NO_THROW(with({.facing = {0, -1e-30F, 0}}, {}, 1)());
}

} // namespace
} // namespace atrium::testing
