#include <bench/choice.hpp>
#include <bench/replay.hpp>
#include <bench/report.hpp>
#include <commands/measuring.hpp>
#include <commands/plugins.hpp>

#include "scene_fixture.hpp"
#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::bench {
namespace {

using ::testing::HasSubstr;

/// No test comes near it, so nothing is skipped for time.
constexpr double no_cap = 3600;

class Trials : public ::testing::Test {
public:
    BenchSetup recorded(const std::string& requests) const
    {
        return cli::prepare_setup(default_config(), scene, folder.write("game.jsonl", requests));
    }

    testing::ScratchFolder folder;
    std::filesystem::path scene = folder.write("scene.yaml", R"(objects:
  - {name: wall, box: {min: [2, 0, -1], max: [2.5, 3, 1]}}
  - {name: chair, role: prop, box: {min: [0, 0, 0], max: [0.5, 0.5, 0.5]}})");
    std::string ray = R"({"query": "RayShooting", "origin": [0, 1, 0], "direction": [1, 0, 0]})"
                      "\n";
};

TEST_F(Trials, ASampledWorkloadAsksEverythingAndMovesProps)
{
    const BenchSetup setup = cli::prepare_setup(default_config(), scene, {});
    EXPECT_EQ(setup.workload.counts().size(), setup.inventory.queries.size());
    ASSERT_EQ(setup.workload.phases.back().edits.size(), 1U);
    EXPECT_EQ(scene::describe(setup.workload.phases.back().edits[0]).first, "chair");
}

TEST_F(Trials, ARecordingIsReplayedInOrderOnEveryStructure)
{
    const BenchSetup setup = recorded("\xEF\xBB\xBF" + ray + R"(
{"op": "add", "name": "late", "box": {"min": [0, 0, 0], "max": [1, 1, 1]}}
{"op": "remove", "name": "chair"}
{"query": "Collision", "a": "wall", "b": "chair"}
{"op": "bind", "query": "all", "structure": "bvh"}
{"op": "build"}
{"query": "Collision", "a": "wall", "b": "late"}
)" + ray + ray);
    EXPECT_EQ(setup.workload.frames(), 1U);
    const Results results =
        measure(setup, {.cap = no_cap, .count_visits = true, .compare_answers = true});
    ASSERT_EQ(results.size(), setup.inventory.structures.size());
    for (const auto& [structure, column] : results) {
        SCOPED_TRACE(structure);
        EXPECT_EQ(column.cells.at("Collision").requests, 2U);
        EXPECT_EQ(column.cells.at("RayShooting").requests, 3U);
        EXPECT_FALSE(column.cells.at("RayShooting").differs);
    }
    EXPECT_GT(results.at("bvh").cells.at("RayShooting").visits.value().nodes, 0);
    EXPECT_EQ(report_value(results).find("rows")->items().size(), 2 * results.size());
}

TEST_F(Trials, AQueryDoesWithoutTheStoresThatItWishesFor)
{
    // Only with rooms does the override hold.
    scene = folder.write("room.yaml", "reverbs: [{name: a, point: [1, 1, 1], decay_s: 90}]\n"
                                      "objects:\n" +
                                          testing::SceneFixture::storey(0, 5));
    const BenchSetup setup =
        recorded(R"({"query": "Acoustics", "source": [1, 1, 1], "listener": [2, 1, 2]})"
                 "\n"
                 R"({"query": "RegionLookup", "point": [1, 1, 1]})");
    const auto decay_with = [&](const Names& queries) {
        const Replay played =
            replay(setup, "bvh", queries, {.cap = no_cap, .compare_answers = true});
        return played.answers.at("Acoustics").at(0).find("reverb")->find("decay_s")->vec3().y();
    };
    EXPECT_EQ(decay_with({"Acoustics", "RegionLookup"}), 90);
    EXPECT_LT(decay_with({"Acoustics"}), 20);
}

TEST_F(Trials, ABadRecordingIsBlamedByLine)
{
    for (const char* bad : {"{", "[]", R"({"query": "Rays"})", R"({"query": "RayShooting"})",
                            R"({"op": "remove", "name": "nothing"})"}) {
        EXPECT_THAT([&] { return measure(recorded(ray + "\n" + bad), {.cap = no_cap}); },
                    testing::refuses("game.jsonl:3: "));
    }
    EXPECT_THAT([&] { return recorded("\n"); }, testing::refuses("asks no query"));
}

TEST_F(Trials, TheTunedFileLoadsAndKeepsOtherBindings)
{
    const std::filesystem::path output = folder.write("tuned.yaml", "");
    const std::string account =
        cli::tune(recorded(R"({"query": "RegionLookup", "point": [0, 1, 0]})"), no_cap, output);
    const Inventory tuned = Inventory::of(Value::load(output));
    EXPECT_THAT(account, HasSubstr(tuned.queries.at("RegionLookup").structure));
    EXPECT_EQ(tuned.queries.at("RayShooting").structure, "bvh");
}

TEST_F(Trials, RoomsKeepTheResolutionThatTheConfigurationChose)
{
    const Value config = Value::parse(R"(plugins:
  cds_container:
    structures: {coarse: {plugin: octree, cell_size: 0.7}}
    queries: {all: coarse})",
                                      "config");
    const BenchSetup setup = cli::prepare_setup(
        config, folder.write("room.yaml", "objects:\n" + testing::SceneFixture::storey(0, 5)),
        folder.write("game.jsonl", ray + R"({"query": "RegionLookup", "point": [2, 1, 2]})"));
    const Results results = measure(setup, {.cap = no_cap, .compare_answers = true});
    EXPECT_FALSE(results.at("coarse").cells.at("RegionLookup").differs);
    EXPECT_TRUE(results.at("bvh").cells.at("RegionLookup").differs);
    EXPECT_FALSE(results.at("bvh").cells.at("RayShooting").differs);
}

TEST_F(Trials, APlanAndRoomsInSpaceAreNeverSwapped)
{
    // In the open, all find the outside, so their answers cannot tell them apart.
    const std::filesystem::path requests =
        folder.write("game.jsonl", R"({"query": "RegionLookup", "point": [0, 1, 0]})");
    const auto trial_with = [&](const std::string& bindings) {
        return cli::prepare_setup(Value::parse(R"(plugins:
  cds_container:
    structures: {flat: {plugin: bvh, plan_height: 1.5}, high: {plugin: quadtree, plan_height: 2}}
    queries: )" + bindings,
                                               "config"),
                                  scene, requests);
    };
    const auto candidates = [&](const BenchSetup& setup) {
        const Results results = measure(setup, {.cap = no_cap, .compare_answers = true});
        const Costs costs = costs_of(setup.inventory, setup.workload, results);
        Names names;
        for (const auto& entry : costs.groups.at(0).seconds) {
            names.push_back(entry.first);
        }
        return names;
    };
    using ::testing::ElementsAre;
    EXPECT_THAT(candidates(trial_with("{all: quadtree}")), ElementsAre("flat", "quadtree"));
    for (const char* bindings : {"{all: octree}", "{RayShooting: quadtree}"}) {
        EXPECT_THAT(candidates(trial_with(bindings)),
                    ElementsAre("brute_force", "bvh", "kdtree", "octree"));
    }

    const Results timed =
        measure(trial_with("{all: octree}"), {.cap = no_cap, .structures = {"bvh", "high"}});
    EXPECT_EQ(timed.at("high").cells.at("RegionLookup").plan_height, 2);
    EXPECT_EQ(timed.at("bvh").cells.at("RegionLookup").plan_height, std::nullopt);
    EXPECT_THAT(report_text(timed), ::testing::ContainsRegex(R"(RegionLookup[^(]*\(2D\)\s)"));
}

TEST(Inventory, APlanByAMethodOfItsOwnStaysWhereItIs)
{
    Inventory inventory{.structures = {{"own", {.native = {"RegionLookup"}, .plan_height = 1.5F}},
                                       {"usual", {.plan_height = 1.5F}}},
                        .queries = {{"RegionLookup", {.structure = "own"}}}};
    EXPECT_TRUE(inventory.keeps_rooms("own"));
    EXPECT_FALSE(inventory.keeps_rooms("usual"));
    inventory.queries.at("RegionLookup").structure = "usual";
    EXPECT_FALSE(inventory.keeps_rooms("own"));
}

TEST(Report, NamesStayTextAndGapsAreExplained)
{
    const Results results{{"<a&b>", {.cells = {{"Rays", {0.5e-6, 1}}}}},
                          {"slow", {.left_out = {{"Rays", 100}}}}};
    EXPECT_THAT(report_text(results), ::testing::ContainsRegex("Rays +2 M +left out\n"));
    EXPECT_THAT(report_chart(results, "title"), HasSubstr(">&lt;a&amp;b&gt;<"));
    EXPECT_EQ(report_value(results).find("rows")->items().size(), 1U);
}

TEST(Plugins, AreListedWithTheirDefaults)
{
    const std::string text = cli::plugins_text(cli::survey_plugins(default_config()));
    EXPECT_THAT(text, HasSubstr("kdtree"));
    EXPECT_THAT(text, HasSubstr("cell_size: 0.25"));
    EXPECT_THAT(text, ::testing::ContainsRegex("RayShooting +bound to bvh"));
    EXPECT_THAT(text, HasSubstr("also uses RegionLookup"));
}

TEST(Plugins, ALibraryStandsForItsNameAndFolder)
{
    const testing::ScratchFolder folder;
    const std::filesystem::path library = folder.write("libgrid.so", "");
    Value config = Value::parse("plugin_path: [/opt/theirs]", "config");
    EXPECT_EQ(cli::locate_plugin("octree", config), "octree");
    EXPECT_EQ(cli::locate_plugin(library, config), "grid");
    EXPECT_EQ(*config.find("plugin_path"),
              Value::list({library.parent_path().string(), "/opt/theirs"}));
    EXPECT_THROW(static_cast<void>(cli::locate_plugin("libmissing.so", config)), Error);
}

} // namespace
} // namespace atrium::bench
