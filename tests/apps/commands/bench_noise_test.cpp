// `atrium bench` and `atrium tune` report and act on only what they have really measured.

#include <bench/choice.hpp>
#include <bench/replay.hpp>
#include <bench/report.hpp>
#include <commands/measuring.hpp>

#include "scene_fixture.hpp"

namespace atrium::bench {
namespace {

using ::testing::ElementsAre;

/// Alone, "a" takes 100 s. With "b" for the second query, `saving` less.
class SecondStructure : public ::testing::Test {
protected:
    bool is_added_to_save(double saving)
    {
        costs.groups[1].seconds["b"] = 50 - saving;
        const Choice choice = cheapest(costs);
        EXPECT_EQ(choice.bindings.at("Rays"), "a");
        return choice.bindings.at("Near") == "b";
    }

    Costs costs{{{{"Rays"}, {{"a", 50}, {"b", 500}}}, {{"Near"}, {{"a", 50}}}},
                {{"a", 0}, {"b", 0}}};
};

TEST_F(SecondStructure, IsNotAddedForWhatCouldBeNoise)
{
    EXPECT_FALSE(is_added_to_save(0.006));
    EXPECT_FALSE(is_added_to_save(9));
    EXPECT_TRUE(is_added_to_save(11));
}

TEST_F(SecondStructure, MustSaveMoreThanTheRunsDiffered)
{
    costs.groups[1].spread = {{"a", 15}, {"b", 5}};
    EXPECT_FALSE(is_added_to_save(19));
    EXPECT_TRUE(is_added_to_save(21));
}

TEST_F(SecondStructure, MustPayForItsBuild)
{
    costs.outlay = {{"a", {.build_seconds = 100}}, {"b", {.build_seconds = 20}}};
    EXPECT_FALSE(is_added_to_save(29));
    EXPECT_TRUE(is_added_to_save(31));
}

TEST_F(SecondStructure, MustPayForItsMemory)
{
    costs.outlay = {{"a", {.bytes = 10'000'000}}, {"b", {.bytes = 30'000'000}}};
    EXPECT_FALSE(is_added_to_save(29));
    EXPECT_TRUE(is_added_to_save(31));
}

TEST(IdleQueries, DoNotSteerTheChoice)
{
    const Inventory inventory{
        .structures = {},
        .queries = {{"Rays", {{"Rays"}}}, {"Near", {{"Near"}}}, {"Ground", {{"Rays"}}}}};
    Results results;
    results["a"].cells = {{"Near", {1}}, {"Ground", {.seconds = 100, .is_idle = true}}};
    results["b"].cells = {{"Near", {2}}, {"Ground", {.seconds = 1, .is_idle = true}}};
    Workload workload;
    workload.phases[0].requests = {{"Near", {{}}}, {"Ground", {{}}}};
    EXPECT_THAT(cheapest(costs_of(inventory, workload, results)).bindings,
                ElementsAre(::testing::Pair("Near", "a")));
}

class IdleCells : public testing::SceneFixture {
protected:
    /// Measures one request of each of four queries, and returns the names of those with no work.
    Names idle_in(const std::string& objects)
    {
        const BenchSetup setup = cli::prepare_setup(
            default_config(), folder.write("scene.yaml", "objects:\n" + objects),
            folder.write("game.jsonl",
                         R"({"query": "RayShooting", "origin": [1, 90, 1], "direction": [0, 1, 0]}
                            {"query": "TerrainPath", "from": [-9, 1, 2], "to": [19, 1, 2]}
                            {"query": "Ambience", "listener": [1, 1, 1]}
                            {"query": "RegionLookup", "point": [1, 1, 1]})"));
        results = measure(setup, {.cap = 3600, .structures = {"brute_force", "kdtree"}});
        Names idle;
        for (const auto& [query, cell] : results.at("kdtree").cells) {
            EXPECT_EQ(cell.is_idle, results.at("brute_force").cells.at(query).is_idle) << query;
            if (cell.is_idle) {
                idle.push_back(query);
            }
        }
        return idle;
    }

    Results results;
};

TEST_F(IdleCells, AreFoundAndGivenNoRate)
{
    // The ray misses everything, and the lookup searches no tree, but both have work to do.
    EXPECT_THAT(idle_in(storey(0, 5)), ElementsAre("Ambience", "TerrainPath"));
    EXPECT_THAT(report_text(results), ::testing::ContainsRegex("TerrainPath +no work +no work\n"));
    const Value report = report_value(results);
    EXPECT_EQ(report.find("no_work")->items().size(), 4U);
    for (const Value& row : report.find("rows")->items()) {
        EXPECT_THAT(row.find("query")->text(), ::testing::AnyOf("RayShooting", "RegionLookup"));
    }
}

TEST_F(IdleCells, AreJudgedByEachKindOfRequestInAFrame)
{
    constexpr std::size_t per_frame = 10;
    std::string game;
    for (std::size_t i = 0; i < 128 * per_frame; ++i) {
        game += R"({"query": "RayShooting", "origin": [1, 1, 1], "direction": [0, 1, 0]})"
                "\n";
    }
    const BenchSetup setup = cli::prepare_setup(
        default_config(), folder.write("scene.yaml", "objects:\n" + storey(0, 5)),
        folder.write("game.jsonl", game));
    const Replay played =
        replay(setup, "kdtree", {"RayShooting"}, {.cap = 3600, .count_visits = true});
    std::set<std::size_t> places;
    for (const auto& [place, answer] : played.answers.at("RayShooting")) {
        places.insert(place % per_frame);
    }
    EXPECT_EQ(places.size(), per_frame);
}

TEST_F(IdleCells, DependOnTheScene)
{
    EXPECT_THAT(idle_in("  - {name: hill, role: terrain, box: {min: [4, 0, 0], max: [6, 5, 4]}}"),
                ::testing::AllOf(::testing::Contains("Ambience"),
                                 ::testing::Not(::testing::Contains("TerrainPath"))));
}

} // namespace
} // namespace atrium::bench
