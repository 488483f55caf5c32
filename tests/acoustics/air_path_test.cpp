#include <random>

#include <atrium/air_path.hpp>
#include <atrium/occlusion_ray.hpp>

#include "scenes.hpp"
#include "support/errors.hpp"

namespace atrium::testing {
namespace {

/// Of a path that is shown to join its ends through the air; infinite if there is none.
float free_length(World& world, AirPath& paths, const Vec3& from, const Vec3& to)
{
    const auto path = paths.shortest(from, to);
    if (!path) {
        return infinity;
    }
    EXPECT_EQ(path->points.front(), from);
    EXPECT_EQ(path->points.back(), to);
    auto occlusion = world.query<OcclusionRay>();
    for (std::size_t i = 1; i < path->points.size(); ++i) {
        EXPECT_TRUE(occlusion.layers(path->points[i - 1], path->points[i]).empty());
    }
    return path->length;
}

class AirPaths : public ::testing::Test {
public:
    float length(const Vec3& from, const Vec3& to)
    {
        world.build();
        return free_length(world, paths, from, to);
    }

    World world;
    AirPath paths = world.query<AirPath>();
};

TEST_F(AirPaths, AreStraightInAnEmptyWorld)
{
    EXPECT_FLOAT_EQ(length({0, 0, 0}, {3, 4, 0}), 5);
    EXPECT_EQ(length({1, 1, 1}, {1, 1, 1}), 0);
    EXPECT_THAT([&] { (void)paths.shortest({infinity, 0, 0}, {0, 0, 0}); }, refuses("finite"));
}

TEST_F(AirPaths, AreTautOverAThickBarrierHoweverItIsPlaced)
{
    const ObjectId barrier = world.add({.mesh = box({0, -20, -30}, {1, 3, 30})});
    // Unfolded, the string is straight.
    const float exact = std::hypot(std::hypot(4.0F, 2.0F) + 1 + std::hypot(3.0F, 1.5F), 5.0F);
    std::mt19937 random(1);
    std::uniform_real_distribution<float> any(-180, 180);
    for (const float reach : {0.0F, 1.0F, 1.0F, 1.0F, 100.0F}) {
        const Rotation turn = rotation_from_degrees({any(random), any(random), any(random)});
        const Vec3 shift = reach * Vec3{any(random), any(random), any(random)};
        world.update(barrier, {.position = shift, .rotation = turn});
        EXPECT_NEAR(length(turn * Vec3(-4, 1, -3) + shift, turn * Vec3(4, 1.5F, 2) + shift), exact,
                    0.02F);
    }
}

TEST_F(AirPaths, FindASmallHoleAndNoneOnceItIsPlugged)
{
    add_room(world, {12, 3, 10}, {});
    add_pierced_wall(world, 6, {1.3F, 7.1F}, {1.34F, 7.14F});
    const Vec3 from(3, 1.34F, 2);
    const Vec3 to(9.2F, 1.34F, 2);
    EXPECT_NEAR(length(from, to), 2 * std::hypot(3.0F, 5.1F) + 0.2F, 0.01F);
    const ObjectId plug = world.add({.mesh = box({6, 1, 7}, {6.1F, 2, 8}), .role = Role::prop});
    EXPECT_EQ(length(from, to), infinity);
    world.remove(plug);
    EXPECT_LT(length(from, to), 13);
}

TEST_F(AirPaths, StartOnASurfaceButNotWithinMatter)
{
    add_room(world, {12, 3, 10}, {});
    world.add({.mesh = box({6, 0, 0}, {6.2F, 1, 10})});
    EXPECT_NEAR(length({3, 0, 5}, {9.2F, 0, 5}), 2 * std::hypot(3.0F, 1.0F) + 0.2F, 0.01F);
    EXPECT_EQ(length({6.1F, 0.5F, 2}, {6.1F, 0.5F, 8}), infinity);
}

// The ground alone has many times more cells than a search may visit.
TEST_F(AirPaths, KnowThatAHutIsSealedWithoutSearchingAllOutdoors)
{
    add_room(world, {5, 3, 4}, {});
    world.add({.mesh = box({-9000, -2, -9000}, {9000, -0.2F, 9000})});
    EXPECT_EQ(length({-20, 1, 2}, {2, 1, 2}), infinity);
    EXPECT_EQ(length({2, 1, 2}, {-20, 1, 2}), infinity);
    EXPECT_LT(length({-20, 1, 2}, {20, 1, 2}), 41);
}

TEST_F(AirPaths, AGlancePausesAndGoesOnWhereItStopped)
{
    world.add({.mesh = box({-60, -1, -60}, {60, 0, 60})});
    world.add({.mesh = box({0, 0, -58}, {0.2F, 58, 58})});
    world.build();
    std::vector<Route> routes;
    int glances = 1;
    while (!paths.update_routes({{-3, 1, 0}}, {{3, 1, 0}}, Passage::air, RouteEffort::glance,
                                routes) &&
           glances < 100) {
        ++glances;
    }
    EXPECT_GT(glances, 1);
    ASSERT_FALSE(routes.empty());
    EXPECT_NEAR(routes[0].length, std::hypot(3.0F, 57.0F) + 0.2F + std::hypot(2.8F, 57.0F), 0.02F);
}

/// A room with turned slabs in it, which it returns.
std::vector<ObjectId> add_clutter(World& world, unsigned seed)
{
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> share(0, 1);
    add_room(world, {14, 3, 10}, {});
    std::vector<ObjectId> slabs(10);
    for (ObjectId& slab : slabs) {
        slab = world.add({.mesh = box({0, 0, -2}, {0.2F, 1.5F + 3 * share(random), 2}),
                          .position = {14 * share(random), 0, 10 * share(random)},
                          .rotation = rotation_from_degrees({0, 180 * share(random), 0})});
    }
    return slabs;
}

Value bound_to(const char* structure, int cache_mb)
{
    Value config = config_with("air_path", Value::map({{"cache_mb", cache_mb}}));
    config["plugins"]["cds_container"]["queries"].set("RayShooting", structure);
    return config;
}

TEST(AirPathsInClutter, AreAlikeBothWaysAndOnEveryStructureAndAfterEdits)
{
    int bent = 0;
    for (const auto& [seed, structure] :
         {std::pair(1U, "brute_force"), std::pair(2U, "kdtree"), std::pair(3U, "octree")}) {
        World edited(bound_to("bvh", 1));
        World fresh(bound_to(structure, 128));
        const auto slabs = add_clutter(edited, seed);
        add_clutter(fresh, seed);
        fresh.build();
        auto edited_paths = edited.query<AirPath>();
        std::mt19937 random(seed);
        std::uniform_real_distribution<float> share(0.02F, 0.98F);
        const auto place = [&] {
            return Vec3{14 * share(random), 3 * share(random), 10 * share(random)};
        };
        for (const ObjectId slab : slabs) {
            const Vec3 from = place();
            const Vec3 to = place();
            const Vec3 home = edited.find(slab)->position;
            edited.update(slab, {.position = Vec3(7, 0, 5)});
            edited.build();
            free_length(edited, edited_paths, from, to);
            edited.update(slab, {.position = home});
            edited.build();

            auto fresh_paths = fresh.query<AirPath>();
            const float length = free_length(fresh, fresh_paths, from, to);
            EXPECT_EQ(free_length(edited, edited_paths, from, to), length);
            if (length < infinity) {
                EXPECT_NEAR(free_length(fresh, fresh_paths, to, from), length, 0.03F * length);
                bent += length > (to - from).norm() + 0.01F ? 1 : 0;
            }
        }
    }
    EXPECT_GE(bent, 10);
}

} // namespace
} // namespace atrium::testing
