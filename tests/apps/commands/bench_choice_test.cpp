#include <bench/tune.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::bench {
namespace {

using Bound = std::map<std::string, std::string>;

TEST(Choice, AnExtraStructureMustSaveMoreThanItsUpkeep)
{
    Costs costs{{{{"Rays"}, {{"a", 1}, {"b", 9}}}, {{"Near"}, {{"a", 5}, {"b", 2}}}},
                {{"a", 1}, {"b", 2}}};
    EXPECT_EQ(cheapest(costs).bindings, (Bound{{"Rays", "a"}, {"Near", "b"}}));
    EXPECT_EQ(cheapest(costs).seconds, 6);

    for (const double upkeep : {3, 4}) {
        costs.upkeep["b"] = upkeep;
        EXPECT_EQ(cheapest(costs).bindings, (Bound{{"Rays", "a"}, {"Near", "a"}}));
        EXPECT_EQ(cheapest(costs).seconds, 7);
    }
}

TEST(Choice, AStructureThatIsBestAtNothingMayWin)
{
    const Costs costs{
        {{{"Rays"}, {{"a", 1}, {"b", 9}, {"c", 2}}}, {{"Near"}, {{"a", 9}, {"b", 1}, {"c", 2}}}},
        {{"a", 5}, {"b", 5}, {"c", 5}}};
    EXPECT_EQ(cheapest(costs).bindings, (Bound{{"Rays", "c"}, {"Near", "c"}}));
}

TEST(Choice, AGroupThatNothingAnswersIsNamed)
{
    const Costs costs{{{{"Rays"}, {}}}, {{"a", 1}}};
    EXPECT_THAT([&] { return cheapest(costs); }, testing::refuses("Rays"));
}

class MadeUpCosts : public ::testing::Test {
public:
    /// Ten requests of each, over two frames.
    Costs costs_for(const Names& queries) const
    {
        Workload workload;
        workload.phases.resize(3);
        for (const std::string& query : queries) {
            workload.phases[1].requests[query].resize(10);
        }
        return costs_of(inventory, workload, results);
    }

    Inventory inventory{.structures = {},
                        .queries = {{"Rays", {{"Rays"}}},
                                    {"Walls", {{"Walls"}}},
                                    {"Sound", {{"Rays", "Walls"}}},
                                    {"Doors", {{"Doors"}, "rooms"}},
                                    {"Rooms", {{"Rooms"}, "rooms"}}}};
    Results results;
};

TEST_F(MadeUpCosts, QueriesThatShareAStoreAreBoundTogetherAndPayForItOnce)
{
    results["a"] = {.upkeep = {100, 1},
                    .cells = {{"Doors", {1}}, {"Rooms", {5}}},
                    .stores = {{"Doors", {100, 3}}, {"Rooms", {100, 3}}}};
    results["b"] = {.cells = {{"Doors", {9}}, {"Rooms", {1}}}};
    const Choice both = cheapest(costs_for({"Doors", "Rooms"}));
    EXPECT_EQ(both.bindings, (Bound{{"Doors", "a"}, {"Rooms", "a"}}));
    EXPECT_EQ(both.seconds, 10 * (1 + 5) + 2 * (1 + 3));
    EXPECT_EQ(cheapest(costs_for({"Rooms"})).bindings, (Bound{{"Doors", "b"}, {"Rooms", "b"}}));
}

TEST_F(MadeUpCosts, WrongAndUnmeasuredCellsAreNotChosen)
{
    results["right"] = {.cells = {{"Rays", {5}}}};
    results["wrong"] = {.cells = {{"Rays", {.seconds = 1, .differs = true}}}};
    results["left out"] = {.left_out = {{"Rays", 100}}};
    EXPECT_EQ(cheapest(costs_for({"Rays"})).bindings, (Bound{{"Rays", "right"}}));
}

TEST_F(MadeUpCosts, AComposedQueryWeighsOnThoseItAsks)
{
    results["a"] = {.cells = {{"Rays", {1}}, {"Sound", {8}}}};
    results["b"] = {.cells = {{"Rays", {2}}, {"Sound", {4}}}};
    const Choice choice = cheapest(costs_for({"Rays", "Sound"}));
    EXPECT_EQ(choice.bindings, (Bound{{"Rays", "b"}, {"Walls", "b"}}));
    EXPECT_EQ(choice.seconds, 10 * (2 + 4));
}

TEST(TunedConfig, KeepsAllElseAndMovesPathsWithTheFile)
{
    const testing::ScratchFolder folder;
    const std::filesystem::path given = folder.write("given.yaml", R"(
plugin_path: [mine, /opt/theirs]
plugins:
  other: {words: ["a: b", "#"], number: 0.1, "true": "007", none: null}
  cds_container:
    structures: {"my tree": {plugin: octree, cell_size: 0.5}}
    queries: {Rays: "my tree", all: "my tree"}
)");
    const Inventory inventory{.structures = {}, .queries = {{"Near", {.structure = "my tree"}}}};
    EXPECT_EQ(tuned_config(Value::load(given), inventory, {{{"Rays", "bvh"}}},
                           given.parent_path() / "tuned"),
              R"(# The bindings were chosen by `atrium tune`.
plugin_path: ["../mine", "/opt/theirs"]
plugins:
  other:
    words: ["a: b", "#"]
    number: 0.1
    "true": "007"
    none: null
  cds_container:
    structures:
      my tree:
        plugin: octree
        cell_size: 0.5
      bvh: {}
    queries:
      all: my tree
      Rays: bvh
)");
}

} // namespace
} // namespace atrium::bench
