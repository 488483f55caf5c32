#include <map>

#include <atrium/container.hpp>
#include <atrium/ray_shooting.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// The names of the queries that are bound to each structure.
std::map<std::string, std::vector<std::string>> bindings_of(World&& world)
{
    std::map<std::string, std::vector<std::string>> bindings;
    Value survey = world.service<Container>().survey();
    for (const Value& query : survey["queries"].entries()) {
        if (const Value& structure = *query.find("structure"); !structure.is_null()) {
            bindings[structure.text()].push_back(query.key());
        }
    }
    return bindings;
}

TEST(Configuration, OneWithoutQueriesHasTheDefaultBindings)
{
    const auto defaults = bindings_of(World());
    ASSERT_EQ(defaults.size(), 2U);
    const ScratchFolder folder;
    for (const char* yaml :
         {"", "version: 1", "plugin_path: [.]", "plugins:", "plugins: {materials: {}}",
          "plugins: {cds_container: {threads: 1}}", "plugins: {cds_container: {queries: }}",
          "plugins: {cds_container: {structures: {octree: {cell_size: 0.5}}}}",
          "plugins: {cds_container: {structures: {spare: {plugin: brute_force}}}}"}) {
        EXPECT_EQ(bindings_of(World::from_config(folder.write("c.yaml", yaml))), defaults) << yaml;
    }
}

TEST(Configuration, TheDefaultsLeaveAloneWhatItNames)
{
    const Value config = Value::parse(
        "plugins:\n  cds_container:\n    structures:\n      octree: {cell_size: -1}", "mine");
    EXPECT_THAT([&] { const World world(config); }, refuses("mine:4: cell_size"));
    EXPECT_THAT([] { const World world(Value::parse("\nplugins: [audio]", "mine")); },
                refuses("mine:2: plugins", "a map"));
}

TEST(Configuration, AQueriesSectionIsTheWholeListOfBindings)
{
    Value config;
    Value& queries = config["plugins"]["cds_container"]["queries"];
    queries = Value::map();
    EXPECT_THAT(bindings_of(World(config)), IsEmpty());
    queries["RayShooting"] = "brute_force";
    EXPECT_THAT(bindings_of(World(config)),
                ElementsAre(::testing::Pair("brute_force", ElementsAre("RayShooting"))));
    EXPECT_EQ(with_default_bindings(config), config);
}

TEST(Configuration, CodeMayStartFromTheDefaultsOrFromNothing)
{
    for (Value config : {default_config(), Value(), Value::map()}) {
        config["plugins"]["cds_container"]["threads"] = 1;
        World world(config);
        EXPECT_EQ(world.service<Container>().workers()->count(), 1);
        world.add({.mesh = cube({3, 0, 0})});
        world.build();
        auto rays = world.query<RayShooting>();
        EXPECT_TRUE(rays.closest({0, 0, 0}, {1, 0, 0}));
    }
}

} // namespace
} // namespace atrium::testing
