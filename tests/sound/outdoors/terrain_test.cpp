#include <random>

#include <atrium/aperture_search.hpp>
#include <atrium/collision.hpp>
#include <atrium/container.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/ray_shooting.hpp>

#include "land.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

StructureReport octree_of(World& world)
{
    const auto reports = world.service<Container>().report();
    return *std::ranges::find(reports, "octree", &StructureReport::name);
}

/// With `terraced`, heights are whole and segments are level, so that many graze the ground.
void expect_the_matter_of_an_open_mesh(bool terraced)
{
    const auto stepped = [&](float height) { return terraced ? std::round(height) : height; };
    const auto ground = [&](float column, float row) { return stepped(hills(column, row)); };
    World world;
    const ObjectId land = world.service<Terrains>().add({}, raster_of(70, 45, ground), {2, 3});
    world.add({.mesh = world.find(land)->mesh, .layers = 2});
    world.build();
    auto occlusion = world.query<OcclusionRay>();
    const auto spans = [&](const Vec3& from, const Vec3& to, LayerMask layers) {
        std::vector<std::pair<float, float>> found;
        for (const Layer& layer : occlusion.layers({.from = from, .to = to, .layers = layers})) {
            found.emplace_back(layer.enter, layer.exit);
        }
        return found;
    };
    std::mt19937 random(1);
    const auto within = [&](const Vec3& size) -> Vec3 {
        std::uniform_real_distribution<float> share(-1, 1);
        return size.cwiseProduct(Vec3{share(random), share(random), share(random)});
    };
    int buried = 0;
    for (int trial = 0; trial < 600; ++trial) {
        Vec3 from = Vec3(70, 0, 66) + within({80, 8, 80});
        from.y() = stepped(from.y());
        const Vec3 to = from + within({1, terraced ? 0 : 0.2F, 1}) * (trial % 2 == 0 ? 1 : 50);
        EXPECT_EQ(spans(from, to, 1), spans(from, to, 2)) << trial;
        buried += spans(from, to, 1).empty() ? 0 : 1;
    }
    EXPECT_GT(buried, 100);
}

TEST(Terrain, HasTheMatterOfAnyOtherOpenMesh)
{
    expect_the_matter_of_an_open_mesh(false);
}

TEST(Terrain, HasItAlongLinesThatGrazeItsValleys)
{
    expect_the_matter_of_an_open_mesh(true);
}

TEST(Terrain, HoldsThePointsThatAnyOtherOpenMeshDoes)
{
    World world;
    const ObjectId land = world.service<Terrains>().add({}, raster_of(70, 45, hills), {2, 3});
    world.add({.mesh = world.find(land)->mesh});
    world.build();
    auto collision = world.query<Collision>();
    std::mt19937 random(1);
    std::uniform_real_distribution<float> share(0, 1);
    int buried = 0;
    for (int trial = 0; trial < 600; ++trial) {
        const Vec3 point{140 * share(random), 16 * share(random) - 8, 132 * share(random)};
        const std::size_t holders = collision.overlaps({point, Vec3::Constant(0.001F)}).size();
        EXPECT_NE(holders, 1) << trial;
        buried += holders == 2 ? 1 : 0;
    }
    EXPECT_GT(buried, 100);
    EXPECT_LT(buried, 400);
}

TEST(Terrain, AHutsRoomsLookAtLittleMoreThanTheHut)
{
    Value config = all_on("octree");
    config["plugins"]["cds_container"].set("count_visits", true);
    const auto triangles_offered = [&](const Mesh& ground, const Vec3& corner) {
        World world(config);
        world.add({.mesh = ground, .role = Role::terrain});
        add_hut(world, corner);
        world.build();
        auto search = world.query<ApertureSearch>();
        EXPECT_GE(search.around(corner + Vec3(2, 2, 2)).size(), 6);
        const StructureReport report = octree_of(world);
        // A tree lists each triangle, in four bytes.
        EXPECT_LT(report.bytes, ground.triangle_count());
        return report.statistics.find("triangles_offered")->number();
    };
    World maker;
    const ObjectId land = maker.service<Terrains>().add({}, raster_of(321, 321, hills), {25, 25});
    for (const float sample : {40.0F, 101.0F, 163.0F, 250.0F}) {
        const Vec3 corner(25 * sample, hills(sample, sample), 25 * sample);
        const Mesh& ground = maker.find(land)->mesh;
        EXPECT_LT(triangles_offered(ground, corner), ground.triangle_count() / 10) << sample;
    }
}

TEST(Terrain, AFloorlessHutHasTheGroundAsItsFloorOnAPlainAndOnAHill)
{
    for (const float rim : {0.0F, -40.0F}) {
        World world;
        const auto mesa = [&](float column, float row) {
            return std::max(std::abs(column - 80), std::abs(row - 80)) > 60 ? rim : 0;
        };
        world.service<Terrains>().add({.material = "grass"}, raster_of(161, 161, mesa), {25, 25});
        world.add({.mesh = joined({box({0, 3, 0}, {5, 3.2F, 4}), box({-0.2F, -1, 0}, {0, 3.2F, 4}),
                                   box({5, -1, 0}, {5.2F, 3.2F, 4}),
                                   box({-0.2F, -1, -0.2F}, {5.2F, 3.2F, 0}),
                                   box({-0.2F, -1, 4}, {5.2F, 3.2F, 4.2F})}),
                   .position = {2003, 0, 2007}});
        world.build();
        const Vec3 inside(2005, 1, 2009);
        auto rooms = world.query<RegionLookup>();
        EXPECT_NEAR(rooms.at(inside).value_or(Region{}).volume, 60, 1);
        auto search = world.query<ApertureSearch>();
        float downward = 0;
        for (const Aperture& way : search.around(inside)) {
            downward += way.normal.y() < -0.9F ? way.area : 0;
        }
        // There is only earth below it.
        EXPECT_EQ(downward, 0);
    }
}

TEST(Terrain, AChunkAnswersAlikeBeforeAndAfterItGetsItsTree)
{
    // Its last chunks have only a few triangles.
    const Raster heights = raster_of(130, 132, hills);
    World world(all_on("octree"));
    World oracle(all_on("brute_force"));
    for (World* each : {&world, &oracle}) {
        each->service<Terrains>().add({}, heights, {1, 1});
        each->build();
    }
    auto rays = world.query<RayShooting>();
    auto truth = oracle.query<RayShooting>();
    std::mt19937 random(1);
    std::uniform_real_distribution<float> share(0, 1);
    const auto ray_down = [&] {
        return Ray{{120 + 10 * share(random), 9, 120 + 12 * share(random)},
                   {-share(random), -1, -share(random)}};
    };
    const auto compare = [&] {
        for (int trial = 0; trial < 100; ++trial) {
            const Ray ray = ray_down();
            EXPECT_EQ(rays.closest(ray).value_or(Hit{}).distance,
                      truth.closest(ray).value_or(Hit{}).distance);
        }
        return octree_of(world).bytes;
    };
    const std::size_t before = compare();
    for (int shot = 0; shot < 20'000; ++shot) {
        std::ignore = rays.closest(ray_down());
    }
    EXPECT_GT(compare(), before + std::size_t{4} * 2048);
}

} // namespace
} // namespace atrium::testing
