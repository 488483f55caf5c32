#include <random>

#include <atrium/acoustics.hpp>
#include <atrium/container.hpp>
#include <atrium/occlusion_ray.hpp>
#include <sound/air_routes.hpp>
#include <sound/world_bounds.hpp>

#include "scenes.hpp"
#include "support/errors.hpp"
#include "support/memory.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

using sound::AirRoutes;
using sound::Passage;
using sound::Route;
using sound::RouteEffort;

/// Returns the length of the shortest path, or infinity if there is none. It also checks that the
/// path joins its ends through the air.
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

/// Returns how many slices it takes to know the routes, up to 200.
int search_in_slices(AirRoutes& router, const Vec3& listener, const Vec3& source,
                     std::vector<Route>& routes)
{
    router.restart({listener});
    router.begin_search({listener}, {source}, Passage::air, {});
    int count = 0;
    do {
        router.allow(10'000);
    } while (++count < 200 && router.continue_search(routes) == sound::SearchState::paused);
    return count;
}

class AirPaths : public ::testing::Test {
public:
    float length(const Vec3& from, const Vec3& to)
    {
        world.build();
        return free_length(world, paths, from, to);
    }

    int searches(const Vec3& listener, const Vec3& source, std::vector<Route>& routes)
    {
        world.build();
        return search_in_slices(router, listener, source, routes);
    }

    World world;
    AirPath paths = world.query<AirPath>();
    AirRoutes router = world.query<AirRoutes>();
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

TEST_F(AirPaths, ABudgetedSearchPausesAndGoesOnWhereItStopped)
{
    world.add({.mesh = box({-60, -1, -60}, {60, 0, 60})});
    world.add({.mesh = box({0, 0, -58}, {0.2F, 58, 58})});
    std::vector<Route> routes;
    EXPECT_GT(searches({-3, 1, 0}, {3, 1, 0}, routes), 1);
    ASSERT_FALSE(routes.empty());
    EXPECT_NEAR(routes[0].length, std::hypot(3.0F, 57.0F) + 0.2F + std::hypot(2.8F, 57.0F), 0.02F);
}

TEST_F(AirPaths, BudgetedSearchesRememberASealedHallUntilItIsOpenedOrEntered)
{
    const auto slabs = add_room(world, {16, 3, 16}, {});
    world.add({.mesh = box({-900, -2, -900}, {900, -0.2F, 900})});
    world.add({.mesh = box({8, 0, 5}, {8.2F, 3, 11})});
    const Vec3 source(4, 1, 8);
    std::vector<Route> routes;
    const int at_first = searches({-9, 1, 8}, source, routes);
    EXPECT_GT(at_first, 4);
    EXPECT_LT(at_first, 100);
    // From somewhere new, and after an edit elsewhere.
    world.add({.mesh = box({50, 0, 50}, {51, 1, 51})});
    EXPECT_LE(searches({-40, 1, 8}, {5, 1, 9}, routes), 2);
    EXPECT_TRUE(routes.empty());

    searches({14, 1, 8}, source, routes);
    EXPECT_FALSE(routes.empty());

    searches({-9, 1, 8}, source, routes);
    EXPECT_TRUE(routes.empty());
    world.remove(slabs[4]);
    searches({-9, 1, 8}, source, routes);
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
    EXPECT_EQ(router.nearest_air({end}), end);
    world.add({.mesh = box({0, -1, -1}, {1, 1, 1})});
    world.build();
    EXPECT_LT(router.nearest_air({end}).x(), 0);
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

/// The most that a handle holds as it searches round each of a long row of barriers in turn.
double megabytes_on_a_long_walk(int cache_mb)
{
    World world(bound_to("bvh", cache_mb));
    world.add({.mesh = box({-20, -1, -20}, {1220, 0, 20})});
    for (int x = 0; x < 1200; x += 10) {
        world.add({.mesh = box({0, 0, -4}, {0.2F, 9, 4}), .position = Vec3(x, 0, 0)});
    }
    world.build();
    auto paths = world.query<AirRoutes>();
    const double before = megabytes_in_use();
    double most = 0;
    for (int x = 0; x < 1200; x += 10) {
        std::vector<Route> routes;
        search_in_slices(paths, Vec3(x - 3, 1, 0), Vec3(x + 3, 1, 0), routes);
        EXPECT_FALSE(routes.empty()) << x;
        most = std::max(most, megabytes_in_use() - before);
    }
    return most;
}

TEST(AirPathsOnALongWalk, StayWithinTheirCacheAndStillFindTheWay)
{
    EXPECT_LT(megabytes_on_a_long_walk(4), 4);
    EXPECT_GT(megabytes_on_a_long_walk(128), 8);
}

/// A floor of 200 by 60 m with a row of doors on it, which are light matter. Returns them all.
std::vector<ObjectId> add_row_of_doors(World& world)
{
    std::vector<ObjectId> objects{world.add({.mesh = box({-20, -1, -30}, {180, 0, 30})})};
    for (int x = 0; x < 160; x += 10) {
        objects.push_back(world.add({.mesh = box({0, 0, -1}, {0.04F, 3, 1}),
                                     .material = "wood",
                                     .position = Vec3(x, 0, 0)}));
        objects.push_back(
            world.add({.mesh = box({1, 0, -6}, {1.2F, 9, 6}), .position = Vec3(x, 0, 0)}));
    }
    world.build();
    return objects;
}

TEST_F(AirPaths, GiveBackTheirCacheWhenTheWorldIsEmptied)
{
    const auto objects = add_row_of_doors(world);
    const double before = megabytes_in_use();
    for (const Passage passage : {Passage::air, Passage::light_matter}) {
        std::vector<Route> routes;
        router.update_routes({{-3, 1, 0}}, {{155, 1, 0}}, passage, RouteEffort::settle, routes);
        EXPECT_FALSE(routes.empty());
    }
    const double held = megabytes_in_use() - before;
    EXPECT_GT(held, 1);
    for (const ObjectId object : objects) {
        world.remove(object);
    }
    world.build();
    // Any call moves the handle to the new snapshot. This one starts no search.
    (void)router.nearest_air({});
    EXPECT_LT(megabytes_in_use() - before, held / 10);
}

TEST(WorldBounds, HoldEveryObjectAndLittleMoreThroughRandomEdits)
{
    World world;
    std::mt19937 random(1);
    std::uniform_real_distribution<float> any(-1, 1);
    std::vector<ObjectId> objects;
    sound::WorldBounds bounds;
    sound::Heeded heeded;
    Snapshot seen = world.snapshot();
    for (int step = 0; step < 600; ++step) {
        const float reach = step % 7 == 0 ? 1000 : 30;
        const Vec3 place = reach * Vec3{any(random), any(random), any(random)};
        const std::size_t chosen = random() % 8;
        if (chosen >= objects.size()) {
            objects.push_back(world.add({.mesh = cube(), .position = place}));
        } else if (step % 2 == 0) {
            world.update(objects[chosen], {.position = place});
        } else {
            world.remove(std::exchange(objects[chosen], objects.back()));
            objects.pop_back();
        }
        // Some frames hold several edits, so that a slot may pass to another object.
        if (step % 3 == 0) {
            continue;
        }
        world.build();
        const Snapshot now = world.snapshot();
        now.frame().for_each_change(seen.frame(), [&](const Object* before, const Object* after) {
            bounds.note_change(before, after);
        });
        heeded.read(now.frame());
        bounds.finish(now.frame(), heeded);
        seen = now;

        Box exact;
        now.frame().for_each_object([&](const Object& object) { exact.extend(object.bounds); });
        ASSERT_EQ(bounds.box().isEmpty(), exact.isEmpty()) << step;
        const Box loose(exact.min().array() - 16.01F, exact.max().array() + 16.01F);
        ASSERT_TRUE(bounds.box().contains(exact) && loose.contains(bounds.box())) << step;
    }
}

/// A host's own AirPath, which leads every path by way of one point.
class PathByOnePoint final : public AirPath::Interface {
public:
    explicit PathByOnePoint(const Vec3& by) : points_{by, by, by} {}

    void attach(const QueryInputs& /*inputs*/) {}

    std::optional<AirPath::Path> shortest(const Vec3& from, const Vec3& to) override
    {
        if (to.y() < -10) {
            throw Error("too deep for this map");
        }
        points_.front() = from;
        points_.back() = to;
        return AirPath::Path{(points_[1] - from).norm() + (to - points_[1]).norm(), points_};
    }

private:
    std::array<Vec3, 3> points_;
};

/// Takes the place of the air_path plugin. It answers AirPath only if it is given a point.
LinkedPlugin replacement_air_path(const std::optional<Vec3>& by)
{
    return {"air_path", [by](World& world, atrium::Fields& /*settings*/) {
                if (by) {
                    world.service<Container>().add_composed(prototype<PathByOnePoint>(*by), {});
                }
                return std::make_unique<Plugin>();
            }};
}

TEST(AReplacementAirPath, GivesAcousticsItsPaths)
{
    // The built-in plugin would go over the top, which is far shorter.
    const Vec3 by(0, 0, 9);
    World world(default_config(), {replacement_air_path(by)});
    world.add({.mesh = box({-0.1F, -20, -8}, {0.1F, 1, 8})});
    world.build();
    auto acoustics = world.query<Acoustics>();
    const auto expect_the_detour = [&](const Propagation& heard, const Vec3& listener) {
        ASSERT_FALSE(heard.paths.empty());
        const SoundPath& path = heard.paths.front();
        EXPECT_EQ(path.kind, PathKind::diffracted);
        EXPECT_THAT(std::vector(path.points.begin(), path.points.end()),
                    ::testing::ElementsAre(listener, by, Vec3(4, 0, 0)));
        EXPECT_NEAR(path.length, (by - listener).norm() + std::hypot(4.0F, 9.0F), 1e-4F);
    };
    const FollowedSource source{1, {{4, 0, 0}}};
    expect_the_detour(acoustics.propagate(source.place, {{-4, 0, 0}}), {-4, 0, 0});

    // The route stays with the listener in the frames between searches too.
    Propagation heard;
    for (int frame = 0; frame < 20; ++frame) {
        const Vec3 listener(-4, 0, 0.05F * static_cast<float>(frame));
        acoustics.follow({&source, 1}, {listener}, frame < 10 ? 0.7F : 0.01F, {&heard, 1});
        if (frame < 10) {
            expect_the_detour(heard, listener);
        }
        EXPECT_EQ(heard.paths.front().kind, PathKind::diffracted) << frame;
    }
    // A source in sight needs no path, and one in the wall is moved out of it.
    EXPECT_EQ(acoustics.propagate({{-2, 0, 0}}, {{-4, 0, 0}}).loss_db, Bands{});
    EXPECT_EQ(acoustics.propagate({{-0.05F, 0, 0}}, {{-4, 0, 0}}).loss_db, Bands{});
}

TEST(AReplacementAirPath, ThatThrowsFailsASettledAnswerButNotAFrame)
{
    World world(default_config(), {replacement_air_path(Vec3(0, 0, 9))});
    world.add({.mesh = box({-0.1F, -20, -8}, {0.1F, 1, 8})});
    world.build();
    auto acoustics = world.query<Acoustics>();
    const FollowedSource source{1, {{4, -11, 0}}};
    const Endpoint listener{{-4, -11, 0}};
    Propagation heard;
    acoustics.follow({&source, 1}, listener, 0.1F, {&heard, 1});
    EXPECT_GT(heard.loss_db[1], 10);
    EXPECT_THAT([&] { (void)acoustics.propagate(source.place, listener); }, refuses("too deep"));
}

TEST(AReplacementAirPath, ThatAnswersNothingIsNamedWhenAcousticsIsAskedFor)
{
    World world(default_config(), {replacement_air_path(std::nullopt)});
    EXPECT_THAT([&] { (void)world.query<Acoustics>(); }, refuses("Acoustics", "AirPath"));
}

TEST(ThePrivateRoutesQuery, IsInNoListing)
{
    World world;
    const Value queries = *world.service<Container>().survey().find("queries");
    EXPECT_NE(queries.find("AirPath"), nullptr);
    EXPECT_EQ(queries.find(AirRoutes::name), nullptr);
    for (const Value& need : queries.find("Acoustics")->find("needs")->items()) {
        EXPECT_NE(need.text(), AirRoutes::name);
    }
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

TEST_F(ACrowd, ThatIsNoLongerFollowedKeepsNoRemovedMeshAlive)
{
    const ObjectId prop = world.add({.mesh = cube({2, 1, 8}), .role = Role::prop});
    const std::weak_ptr<const MeshPart> part = world.find(prop)->mesh.parts().front();
    add_source({1, 1.5F, 4});

    EXPECT_LT(error_after(4), 1);
    world.remove(prop);
    // The rooms hold a snapshot of their own, so architecture is added to make them move on.
    for (int frame = 0; frame < 8; ++frame) {
        world.add({.mesh = cube({2, 1, 8}, 0.5F)});
        world.build();
        world.settle();
        (void)acoustics.propagate(sources.back().place, listener);
    }
    EXPECT_TRUE(part.expired());
}

TEST_F(ACrowd, GivesBackItsMemoryOnceItHasGone)
{
    world.build();
    world.settle();
    const std::vector<Endpoint> crowd(5000, {{10, 1.5F, 4}});
    heard.resize(crowd.size());
    (void)acoustics.propagate(crowd.front(), listener);
    const double before = megabytes_in_use();
    acoustics.propagate(crowd, listener, heard);
    const double held = megabytes_in_use() - before;
    EXPECT_GT(held, 1);
    (void)acoustics.propagate(crowd.front(), listener);
    EXPECT_LT(megabytes_in_use() - before, held / 10);
}

} // namespace
} // namespace atrium::testing
