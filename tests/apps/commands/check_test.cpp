#include <sstream>

#include <check/check.hpp>
#include <scene/json.hpp>
#include <scene/scene_world.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

Value flawed_config(bool triangles, const std::string& bound = "flawed")
{
    Value config = Value::map({{"plugin_path", Value::list({FLAWED_PLUGINS})}});
    config["plugins"]["cds_container"]["structures"]["flawed"].set("triangles", triangles);
    config["plugins"]["cds_container"]["queries"].set("all", bound);
    return config;
}

struct Replay {
    std::size_t objects = 0;
    std::size_t requests = 0;
    Value last_answer;
};

/// Does as the comments of a failing case say.
Replay replay(const std::string& text, const Value& config)
{
    const ScratchFolder folder;
    scene::SceneWorld scene_world(config, folder.write("case.yaml", text),
                                  [](const Warning& /*warning*/) {});
    Replay result{.objects = frame_of(scene_world.world().snapshot()).object_count(),
                  .last_answer = {}};
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with("#> ")) {
            continue;
        }
        ++result.requests;
        const Value request = scene::from_json(line.substr(3));
        if (const Value* query = request.find("query")) {
            Value arguments;
            for (const Value& entry : request.entries()) {
                if (entry.key() != "query") {
                    arguments.set(entry.key(), entry);
                }
            }
            result.last_answer = scene_world.world().query(query->text())(arguments);
        } else {
            Fields fields(request);
            scene::apply_edit(scene_world.world(), scene_world.edits().read(fields));
        }
    }
    return result;
}

TEST(Check, PassesASoundStructure)
{
    const auto outcome = check::against_oracle(default_config(), "kdtree", {.rounds = 1});
    EXPECT_EQ(outcome.failure, std::nullopt);
    EXPECT_GT(outcome.requests, 500U);
    EXPECT_THAT([] { std::ignore = check::against_oracle(default_config(), "rtree"); },
                refuses("rtree"));
}

TEST(Check, GivesTheOracleTheSamePlanAndCells)
{
    for (const char* settings : {"{plugin: quadtree}", "{plugin: bvh, cell_size: 0.6}",
                                 "{plugin: quadtree, plan_height: 0.3, cell_size: 0.4}"}) {
        const Value config = Value::parse(
            std::string("plugins: {cds_container: {structures: {mine: ") + settings + "}}}", "c");
        const auto outcome = check::against_oracle(config, "mine", {.rounds = 2});
        EXPECT_EQ(outcome.failure, std::nullopt) << settings;
        EXPECT_THAT(outcome.unjudged, ::testing::IsEmpty());
    }
}

TEST(Check, SetsAsideAPlanMadeByAnotherMethod)
{
    const Value config = Value::parse(
        "plugins: {cds_container: {structures: {quadtree: {room_method: hybrid_1}}}}", "c");
    const auto outcome = check::against_oracle(config, "quadtree", {.rounds = 1});
    EXPECT_EQ(outcome.failure, std::nullopt);
    EXPECT_THAT(outcome.unjudged, ::testing::ElementsAre("ApertureSearch", "RegionLookup"));
}

TEST(Check, ShrinksAFaultToACaseThatShowsIt)
{
    for (const bool triangles : {true, false}) {
        const std::string text =
            check::against_oracle(flawed_config(triangles), "flawed").failure.value();
        SCOPED_TRACE(text);
        const Replay flawed = replay(text, flawed_config(triangles));
        EXPECT_NE(flawed.last_answer,
                  replay(text, flawed_config(triangles, "brute_force")).last_answer);
        EXPECT_LE(flawed.objects, 2U);
        EXPECT_EQ(flawed.requests == 1, triangles) << "only a fault of updates needs edits";
        EXPECT_LE(flawed.requests, 6U);
    }
}

} // namespace
} // namespace atrium::testing
