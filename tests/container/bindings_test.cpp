#include <atrium/collision.hpp>
#include <atrium/ray_shooting.hpp>

#include "spy.hpp"
#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

using ::testing::ElementsAre;
using Kind = Change::Kind;

float distance_ahead(RayShooting& rays)
{
    return rays.closest({0, 0, 0}, {1, 0, 0}).value_or(Hit{}).distance;
}

TEST(Container, NothingIsBuiltUntilAQueryNeedsIt)
{
    Spy spy;
    World world = spied_on(spy, "RayShooting: bvh, Collision: spy");
    world.add({.mesh = cube()});
    static_cast<void>(world.query<RayShooting>());
    world.build();
    EXPECT_EQ(spy.structures_made, 0);
    EXPECT_THAT([&] { static_cast<void>(world.snapshot().query<Collision>()); },
                refuses("Collision", "World::query"));

    static_cast<void>(world.query<Collision>());
    EXPECT_EQ(spy.structures_made, 1);
    EXPECT_THAT(spy.last_changes, ElementsAre(Kind::add));
    EXPECT_EQ(spy.store_updates, 0);
}

TEST(Container, AStructureHearsTheSumOfAFramesEdits)
{
    Spy spy;
    World world = spied_on(spy, "all: spy");
    const ObjectId moved = world.add({.mesh = cube()});
    const ObjectId rebuilt = world.add({.mesh = cube()});
    const ObjectId removed = world.add({.mesh = cube()});
    world.build();

    world.update(moved, {.position = Vec3(1, 0, 0)});
    static_cast<void>(world.query<RayShooting>());
    world.update(moved, {.position = Vec3(2, 0, 0)});
    world.rebuild(rebuilt, cube());
    world.update(rebuilt, {.position = Vec3(2, 0, 0)});
    world.remove(removed);
    world.remove(world.add({}));
    world.add({.mesh = cube()});
    world.build();
    EXPECT_THAT(spy.last_changes,
                ElementsAre(Kind::remove, Kind::update, Kind::rebuild, Kind::add));
}

TEST(Container, HandlesFollowBuildsAndSnapshotsStay)
{
    World world;
    const ObjectId wall = world.add({.mesh = cube({3, 0, 0})});
    auto latest = world.query<RayShooting>();
    EXPECT_EQ(distance_ahead(latest), infinity);
    world.build();
    auto pinned = world.snapshot().query<RayShooting>();
    for (int step = 1; step < 5; ++step) {
        world.update(wall, {.position = Vec3(step, 0, 0)});
        world.build();
        EXPECT_EQ(distance_ahead(latest), 2.5F + step);
        EXPECT_EQ(distance_ahead(pinned), 2.5F);
    }
    pinned.pin(world.snapshot());
    EXPECT_EQ(distance_ahead(pinned), 6.5F);
}

TEST(Container, AFailedBuildLeavesTheLastSnapshotAndItsEditsPending)
{
    Spy spy;
    World world = spied_on(spy, "Collision: bvh, RayShooting: spy");
    auto collision = world.query<Collision>();
    static_cast<void>(world.query<RayShooting>());
    const ObjectId a = world.add({.mesh = cube()});
    world.build();

    world.add({.mesh = cube()});
    spy.structure_fails = true;
    EXPECT_THAT([&] { world.build(); }, refuses("structure \"spy\"", "bad_alloc"));
    EXPECT_EQ(collision.pairs().size(), 0U);
    EXPECT_EQ(frame_of(world.snapshot()).number(), 1U);

    spy.structure_fails = false;
    world.add({.mesh = cube()});
    world.update(a, {.position = Vec3(0.5F, 0, 0)});
    world.build();
    EXPECT_EQ(collision.pairs().size(), 3U);
    EXPECT_EQ(spy.structures_made, 2);
    EXPECT_THAT(spy.last_changes, ElementsAre(Kind::add, Kind::add, Kind::add));
}

TEST(Container, ASubscriberMayFailABuildThatTheStructuresHaveMade)
{
    World world;
    auto rays = world.query<RayShooting>();
    const ObjectId near = world.add({.mesh = cube({3, 0, 0})});
    {
        const auto veto = world.subscribe<Build>([](const Build& /*build*/) { throw Error("no"); });
        EXPECT_THAT([&] { world.build(); }, refuses("no"));
    }
    EXPECT_EQ(distance_ahead(rays), infinity);
    world.remove(near);
    world.add({.mesh = cube({5, 0, 0})});
    world.build();
    EXPECT_EQ(distance_ahead(rays), 4.5F);
}

TEST(Container, RebindingTakesEffectAtBuildAndFreesWhatIsLeft)
{
    Spy spy;
    World world = spied_on(spy, "all: spy");
    world.add({.mesh = cube({3, 0, 0})});
    world.build();
    auto rays = world.query<RayShooting>();
    world.bind("RayShooting", "octree");
    EXPECT_EQ(distance_ahead(rays), infinity) << "the spy sees nothing";
    world.build();
    EXPECT_EQ(distance_ahead(rays), 2.5F);
    world.build();
    EXPECT_EQ(spy.views_alive, 0);
}

TEST(Container, WrongBindingsAreNamed)
{
    Spy spy;
    const auto binding = [&](const std::string& queries) {
        return [&, queries] { spied_on(spy, queries); };
    };
    EXPECT_THAT(binding("RayShooting: rtree"),
                refuses("RayShooting", "\"rtree\"", "bvh", "octree"));
    EXPECT_THAT(binding("RayShoting: bvh"), refuses("\"RayShooting\""));
    EXPECT_THAT(binding("all: materials"), refuses("adds no structure"));

    World world = spied_on(spy, "Collision: spy");
    EXPECT_THAT([&] { static_cast<void>(world.query<RayShooting>()); },
                refuses("RayShooting is not bound"));
    EXPECT_THAT([&] { static_cast<void>(world.query("Colision")); }, refuses("\"Collision\""));
    EXPECT_THAT([&] { world.bind("Telepathy", "bvh"); }, refuses("Telepathy"));
    EXPECT_FALSE(world.service<Container>().is_bound("RayShooting"));
    EXPECT_TRUE(world.service<Container>().is_bound("Collision"));
}

TEST(Container, NoStructureStandsInForAComposedQuery)
{
    Spy spy;
    World world = spied_on(spy, "all: bvh");
    world.service<Container>().add_structure("usurper", [&](Fields& /*settings*/) {
        QueryPrototype own = prototype<Guess::Interface>();
        own.clone = []() -> std::unique_ptr<Query> { throw Error("the structure was asked"); };
        return StructureSetup{[&] { return std::make_unique<SpyStructure>(spy); }, {{{own}}}};
    });
    world.service<Container>().add_query_type({"Guess", {}, {}});
    EXPECT_THAT([&] { world.bind("Guess", "usurper"); }, refuses("no structure of its own"));

    world.bind("all", "usurper");
    world.build();
    EXPECT_NO_THROW(static_cast<void>(world.query<Guess>().objects()));
}

/// Adds a composed query that answers nothing, with a query type if it is to be public.
void add_composed(World& world, const std::string& name, const std::vector<std::string>& needs,
                  bool is_public)
{
    auto& container = world.service<Container>();
    QueryPrototype query = prototype<Guess::Interface>();
    query.id = name + "/1";
    container.add_composed(query, needs);
    if (is_public) {
        container.add_query_type({name, {}, {}});
    }
}

TEST(Container, APrivateQueryIsKnownByNoName)
{
    Spy spy;
    World world = spied_on(spy, "all: bvh");
    const std::string rays(RayShooting::id);
    add_composed(world, "Hidden", {rays, std::string(Collision::id)}, false);
    add_composed(world, "Shown", {rays, "Hidden/1"}, true);

    Value survey = world.service<Container>().survey();
    EXPECT_EQ(survey["queries"].find("Hidden"), nullptr);
    EXPECT_EQ(survey["queries"]["Shown"]["needs"], Value::list({"RayShooting", "Collision"}));
    EXPECT_NE(survey["queries"].find("Census"), nullptr) << "it must be bound, so it is public";

    const auto is_unknown =
        ::testing::AllOf(refuses("unknown query"), ::testing::Not(refuses("Hidden", "Guess")));
    EXPECT_THAT([&] { world.bind("Hidden", "bvh"); }, is_unknown);
    EXPECT_THAT([&] { static_cast<void>(world.query("Hidden")); }, is_unknown);
    EXPECT_THAT([&] { world.bind("Hiden", "bvh"); }, ::testing::Not(refuses("Hidden")));
    EXPECT_NO_THROW(static_cast<void>(world.query<Guess>()));
}

struct Shown : QueryHandle {
    static constexpr std::string_view id = "Shown/1";
};

TEST(Container, AMissingDependencyIsNamedWithWhatToDo)
{
    Spy spy;
    const auto asking = [&](const std::string& need, bool is_public) {
        return [&spy, need, is_public] {
            World world = spied_on(spy, "Collision: bvh");
            add_composed(world, "Shown", {need}, is_public);
            static_cast<void>(world.query<Shown>());
        };
    };
    const std::string rays(RayShooting::id);
    EXPECT_THAT(asking("Absent/1", true), refuses("Shown needs Absent/1", "no loaded plugin"));
    EXPECT_THAT(asking(rays, true), refuses("Shown: RayShooting is not bound"));
    EXPECT_THAT(asking(rays, false),
                ::testing::ThrowsMessage<Error>(::testing::StartsWith("RayShooting is not bound")));
}

TEST(Container, TheReportCoversTheStructuresThatAreBound)
{
    World world(Value::parse("plugins: {cds_container: {structures: {mine: {plugin: octree}, bvh: "
                             "{}}, queries: {Collision: mine}}}",
                             "test"));
    world.add({.mesh = cube()});
    world.build();
    const auto reports = world.service<Container>().report();
    ASSERT_EQ(reports.size(), 1U);
    EXPECT_EQ(reports[0].name, "mine");
    EXPECT_GT(reports[0].bytes, 0U);
}

TEST(Container, TheSurveyListsWhatCanBeLoadedWithItsDefaults)
{
    World world;
    Value survey = world.service<Container>().survey();
    EXPECT_EQ(survey["structures"]["kdtree"]["settings"]["cell_size"], Value(0.25));
    EXPECT_EQ(survey["structures"]["bvh"]["native"], Value::list({"RayShooting"}));
    EXPECT_EQ(survey["plugins"]["audio"]["settings"]["voices"], Value(64));
    EXPECT_EQ(survey["queries"]["Collision"]["structure"], Value("bvh"));
    EXPECT_EQ(survey["queries"]["TerrainPath"]["needs"], Value::list({"RayShooting"}));
    EXPECT_EQ(survey["queries"].find("RayStructure"), nullptr);
    EXPECT_FALSE(survey["queries"]["RegionLookup"]["store"].is_null());
    EXPECT_EQ(survey["queries"]["RegionLookup"]["store"],
              survey["queries"]["ApertureSearch"]["store"]);
}

TEST(Container, CountingVisitsShowsWhatATreeSaves)
{
    const auto counts = [](const std::string& structure) {
        Value config = all_on(structure);
        config["plugins"]["cds_container"].set("count_visits", true);
        World world(config);
        for (int i = 1; i <= 100; ++i) {
            world.add({.mesh = cube({3.0F * i, 0, 0})});
        }
        world.build();
        auto rays = world.query<RayShooting>();
        EXPECT_EQ(distance_ahead(rays), 2.5F);
        Value statistics = world.service<Container>().report().at(0).statistics;
        return std::pair(statistics["nodes_visited"].number(),
                         statistics["triangles_offered"].number());
    };
    EXPECT_EQ(counts("brute_force"), std::pair(0.0, 1200.0));
    for (const char* tree : {"bvh", "kdtree", "octree", "quadtree"}) {
        EXPECT_THAT(counts(tree), ::testing::Pair(::testing::Gt(0), ::testing::Lt(100))) << tree;
    }
}

TEST(Container, AStructureThatFailsOnAnotherThreadFailsTheBuild)
{
    Spy spy;
    World world = spied_on(spy, "Collision: spy, RayShooting: bvh");
    auto rays = world.query<RayShooting>();
    static_cast<void>(world.query<Collision>());
    const Mesh mesh = cube({3, 0, 0});
    for (int i = 0; i < 1000; ++i) {
        world.add({.mesh = mesh});
    }
    spy.structure_fails = true;
    EXPECT_THAT([&] { world.build(); }, refuses("structure \"spy\""));
    EXPECT_EQ(distance_ahead(rays), infinity);
    spy.structure_fails = false;
    world.build();
    EXPECT_EQ(distance_ahead(rays), 2.5F);
}

TEST(Container, AJobThatThrowsCutsNoOtherJobsOwnSharingShort)
{
    World world;
    const auto workers = world.service<Container>().workers();
    if (workers->count() < 2) {
        GTEST_SKIP() << "it needs two threads";
    }
    std::atomic<bool> has_begun = false;
    std::atomic<int> done = 0;
    constexpr int rounds = 20'000;
    const auto job = [&](std::size_t index) {
        if (index == 0) {
            has_begun.wait(false);
            throw Error("the first job");
        }
        has_begun = true;
        has_begun.notify_all();
        for (int round = 0; round < rounds; ++round) {
            workers->share(2, [&](std::size_t /*index*/) { ++done; });
        }
    };
    EXPECT_THAT([&] { workers->share(2, job); }, refuses("the first job"));
    EXPECT_EQ(done, 2 * rounds);
}

TEST(Container, AQueryByNameTakesRequests)
{
    World world;
    const NamedQuery ask = world.query("RayShooting");
    world.add({.name = "wall", .mesh = cube({3, 0, 0})});
    world.build();
    const std::string ray = "origin: [0, 0, 0], direction: [1, 0, 0]";
    const auto answer = [&](const std::string& keys) {
        return ask(Value::parse("{" + ray + keys + "}", ""));
    };
    EXPECT_EQ(answer("").find("hit")->find("object")->text(), "wall");
    EXPECT_TRUE(answer(", ignore: wall").find("hit")->is_null());
    EXPECT_THAT([&] { answer(", max_distanse: 1"); }, refuses("\"max_distance\""));
}

} // namespace
} // namespace atrium::testing
