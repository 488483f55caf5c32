#include <random>

#include <atrium/container.hpp>
#include <atrium/terrain_path.hpp>

#include "land.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

TEST(TerrainPaths, GoOverARidgeAndStraightOverThePlain)
{
    World world;
    add_ridge(world, 20);
    world.add({.mesh = box({100, 0, 0}, {101, 50, 256}), .role = Role::prop});
    world.add({.mesh = box({150, 0, 0}, {151, 40, 256})});
    world.build();
    auto paths = world.query<TerrainPath>();
    const TerrainPath::Path over = paths.taut({98, 2, 50}, {158, 2, 50});
    EXPECT_FLOAT_EQ(over.length, 2 * std::hypot(30.0F, 18.0F));
    EXPECT_THAT(over.points,
                ::testing::ElementsAre(Vec3(98, 2, 50), Vec3(128, 20, 50), Vec3(158, 2, 50)));
    EXPECT_EQ(paths.taut({10, 0, 50}, {70, 0, 130}).points.size(), 2);
    EXPECT_EQ(paths.taut({10, 5, 50}, {10, 1, 50}).length, 4);
    EXPECT_EQ(paths.taut({10, -3, 50}, {14, 0, 50}).length, 7);

    EXPECT_EQ(paths.taut({98, 2, 50}, {158, 2, 50}, 10).points.size(), 3);
    EXPECT_EQ(paths.taut({98, 2, 50}, {158, 2, 50}, 1).points[1], Vec3(150, 40, 50));
    EXPECT_EQ(paths.height(126, 3), 15);
    EXPECT_EQ(paths.height(150.5F, 256), 0);
    EXPECT_EQ(paths.height(-1, 3), std::nullopt);
    EXPECT_THAT([&] { std::ignore = paths.taut({infinity, 0, 0}, {0, 0, 0}); }, refuses("finite"));
}

/// The taut line is the one concave line that clears the ground and turns only on it.
TEST(TerrainPaths, AreTautOnRoughTurnedLandAndTheSameOnEveryStructure)
{
    std::vector<std::vector<Vec3>> expected;
    for (const char* structure : {"brute_force", "bvh", "kdtree", "octree", "quadtree"}) {
        World world(all_on(structure));
        world.service<Terrains>().add({.position = {-40, 3, 10},
                                       .rotation = rotation_from_degrees({4, 25, 0}),
                                       .scale = {1, 1.5F, -1}},
                                      raster_of(70, 45, hills), {2, 3});
        world.build();
        auto paths = world.query<TerrainPath>();
        std::mt19937 random(1);
        const auto place = [&] {
            std::uniform_real_distribution<float> share(0, 1);
            Vec3 point{-20 + 40 * share(random), 0, -100 + 70 * share(random)};
            point.y() = paths.height(point.x(), point.z()).value() + 2 * share(random);
            return point;
        };
        for (std::size_t trial = 0; trial < 30; ++trial) {
            const Vec3 from = place();
            const auto found = paths.taut(from, place()).points;
            const std::vector<Vec3> points(found.begin(), found.end());
            if (trial < expected.size()) {
                EXPECT_EQ(points, expected[trial]) << structure;
                continue;
            }
            expected.push_back(points);
            for (std::size_t i = 1; i < points.size(); ++i) {
                for (int step = 0; step < 8; ++step) {
                    const Vec3 on = points[i - 1] + (points[i] - points[i - 1]) * step / 8;
                    EXPECT_GT(on.y(), *paths.height(on.x(), on.z()) - 1e-3F);
                }
                if (i + 1 < points.size()) {
                    EXPECT_NEAR(points[i].y(), *paths.height(points[i].x(), points[i].z()), 1e-3F);
                    EXPECT_GT((points[i] - points[i - 1]).normalized().y(),
                              (points[i + 1] - points[i]).normalized().y());
                }
            }
        }
    }
    EXPECT_GT(std::ranges::max(expected, {}, &std::vector<Vec3>::size).size(), 4);
}

TEST(TerrainPaths, LookAtFewOfTheCellsThatTheyCross)
{
    Value config = all_on("bvh");
    config["plugins"]["cds_container"].set("count_visits", true);
    World world(config);
    const auto peak = [](float column, float /*row*/) {
        return 200 - std::abs(column - 2000) / 10;
    };
    world.service<Terrains>().add({}, raster_of(4001, 3, peak), {1, 1});
    world.build();
    auto long_ground = world.query<TerrainPath>();
    EXPECT_EQ(long_ground.taut({0, 50, 0.7F}, {4000, 50, 1.2F}).points.size(), 3);
    const Value counts = world.service<Container>().report().front().statistics;
    EXPECT_LT(counts.find("triangles_offered")->number(), 500);
}

TEST(TerrainPaths, FollowEdits)
{
    World world;
    auto paths = world.query<TerrainPath>();
    EXPECT_EQ(paths.height(64, 64), std::nullopt);
    const ObjectId land = add_ridge(world, 0);
    world.service<Terrains>().set(land, 16, 16, {1, 1, {9}});
    world.build();
    EXPECT_EQ(paths.taut({54, 1, 64}, {74, 1, 64}).points[1], Vec3(64, 9, 64));
    world.remove(land);
    world.build();
    EXPECT_EQ(paths.taut({54, 1, 64}, {74, 1, 64}).length, 20);
}

} // namespace
} // namespace atrium::testing
