#include <malloc.h>

#include <random>

#include <atrium/acoustics.hpp>
#include <atrium/occlusion_ray.hpp>
#include <sound/air_routes.hpp>

#include "scenes.hpp"
#include "support/errors.hpp"

namespace atrium::testing {
namespace {

/// Of a path that is shown to join its ends through the air; infinite if there is none.
float free_length(World& world, AirRoutes& paths, const Vec3& from, const Vec3& to)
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

    /// How many it takes to know, up to 200.
    int glances(const Vec3& listener, const Vec3& source, std::vector<Route>& routes)
    {
        world.build();
        paths.restart({listener});
        routes.clear();
        int count = 1;
        while (
            !paths.update_routes({listener}, {source}, Passage::air, RouteEffort::glance, routes) &&
            count < 200) {
            ++count;
        }
        return count;
    }

    World world;
    AirRoutes paths = world.query<AirRoutes>();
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
    std::vector<Route> routes;
    EXPECT_GT(glances({-3, 1, 0}, {3, 1, 0}, routes), 1);
    ASSERT_FALSE(routes.empty());
    EXPECT_NEAR(routes[0].length, std::hypot(3.0F, 57.0F) + 0.2F + std::hypot(2.8F, 57.0F), 0.02F);
}

TEST_F(AirPaths, GlancesRememberASealedHallUntilItIsOpenedOrEntered)
{
    const auto slabs = add_room(world, {16, 3, 16}, {});
    world.add({.mesh = box({-900, -2, -900}, {900, -0.2F, 900})});
    world.add({.mesh = box({8, 0, 5}, {8.2F, 3, 11})});
    const Vec3 source(4, 1, 8);
    std::vector<Route> routes;
    const int at_first = glances({-9, 1, 8}, source, routes);
    EXPECT_GT(at_first, 1);
    EXPECT_LT(at_first, 100);
    // From somewhere new, and after an edit elsewhere.
    world.add({.mesh = box({50, 0, 50}, {51, 1, 51})});
    EXPECT_EQ(glances({-40, 1, 8}, {5, 1, 9}, routes), 1);
    EXPECT_TRUE(routes.empty());

    glances({14, 1, 8}, source, routes);
    EXPECT_FALSE(routes.empty());

    glances({-9, 1, 8}, source, routes);
    EXPECT_TRUE(routes.empty());
    world.remove(slabs[4]);
    glances({-9, 1, 8}, source, routes);
    EXPECT_FALSE(routes.empty());
}

TEST_F(AirPaths, GoRoundAWallThatHasGrownBeyondEverything)
{
    const ObjectId wall = world.add({.mesh = box({0, -5, -5}, {0.2F, 5, 5})});
    EXPECT_NEAR(length({-3, 0, 0}, {3.2F, 0, 0}), 2 * std::hypot(3.0F, 5.0F) + 0.2F, 0.01F);
    world.update(wall, {.scale = Vec3(1, 4, 4)});
    EXPECT_NEAR(length({-3, 0, 0}, {3.2F, 0, 0}), 2 * std::hypot(3.0F, 20.0F) + 0.2F, 0.01F);
}

TEST_F(AirPaths, NoticeThatAnEndHasBeenBuried)
{
    const Vec3 end(0.1F, 0, 0);
    EXPECT_EQ(paths.nearest_air({end}), end);
    world.add({.mesh = box({0, -1, -1}, {1, 1, 1})});
    world.build();
    EXPECT_LT(paths.nearest_air({end}).x(), 0);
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
        auto edited_paths = edited.query<AirRoutes>();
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

            auto fresh_paths = fresh.query<AirRoutes>();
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

double allocated_megabytes()
{
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

/// The most that a handle holds as it glances round each of a long row of barriers in turn.
double megabytes_on_a_long_walk(int cache_mb)
{
    World world(bound_to("bvh", cache_mb));
    world.add({.mesh = box({-20, -1, -20}, {1220, 0, 20})});
    for (int x = 0; x < 1200; x += 10) {
        world.add({.mesh = box({0, 0, -4}, {0.2F, 9, 4}), .position = Vec3(x, 0, 0)});
    }
    world.build();
    auto paths = world.query<AirRoutes>();
    const double before = allocated_megabytes();
    double most = 0;
    for (int x = 0; x < 1200; x += 10) {
        const Endpoint listener{Vec3(x - 3, 1, 0)};
        std::vector<Route> routes;
        paths.restart(listener);
        for (int glance = 0; glance < 5; ++glance) {
            paths.update_routes(listener, {Vec3(x + 3, 1, 0)}, Passage::air, RouteEffort::glance,
                                routes);
        }
        EXPECT_FALSE(routes.empty()) << x;
        most = std::max(most, allocated_megabytes() - before);
    }
    return most;
}

TEST(AirPathsOnALongWalk, StayWithinTheirCacheAndStillFindTheWay)
{
    const double held = megabytes_on_a_long_walk(4);
    if (held <= 0) {
        GTEST_SKIP() << "a sanitizer's allocations are not counted";
    }
    EXPECT_LT(held, 4);
    EXPECT_GT(megabytes_on_a_long_walk(128), 8);
}

/// Two rooms with a doorway, and a listener far from it.
class ACrowd : public ::testing::Test {
public:
    ACrowd()
    {
        add_room(world, {12, 3, 10}, {});
        add_pierced_wall(world, 6, {0, 1}, {2.1F, 2});
    }

    void add_source(const Vec3& position) { sources.push_back({sources.size(), {position}}); }

    /// How far the last source's loss then is from the settled one.
    float error_after(int frames)
    {
        world.build();
        world.settle();
        heard.resize(sources.size());
        for (int frame = 0; frame < frames; ++frame) {
            acoustics.follow(sources, listener, 1.0F / 30, heard);
        }
        auto fresh = world.query<Acoustics>();
        const float settled_db = fresh.propagate(sources.back().place, listener).loss_db[1];
        return std::abs(heard.back().loss_db[1] - settled_db);
    }

    World world;
    Acoustics acoustics = world.query<Acoustics>();
    Endpoint listener{{9, 1.5F, 4}};
    std::vector<FollowedSource> sources;
    std::vector<Propagation> heard;
};

TEST_F(ACrowd, OfSealedSourcesDoesNotHoldUpAnother)
{
    // They are all nearer, in a sealed hall overhead.
    world.add({.mesh = box({-0.2F, 6, -0.2F}, {12.2F, 6.2F, 10.2F})});
    for (const float side : {-0.2F, 12.0F}) {
        world.add({.mesh = box({side, 3, -0.2F}, {side + 0.2F, 6.2F, 10.2F})});
    }
    for (const float side : {-0.2F, 10.0F}) {
        world.add({.mesh = box({-0.2F, 3, side}, {12.2F, 6.2F, side + 0.2F})});
    }
    for (int i = 0; i < 30; ++i) {
        add_source({8 + 0.1F * static_cast<float>(i), 4, 4});
    }
    add_source({1, 1.5F, 4});
    EXPECT_LT(error_after(4), 1);
    EXPECT_GT(heard.front().loss_db[1], heard.back().loss_db[1] + 10);
}

} // namespace
} // namespace atrium::testing
