#include <atrium/region_lookup.hpp>
#include <commands/configure.hpp>
#include <commands/info.hpp>
#include <commands/output_file.hpp>
#include <commands/query.hpp>
#include <scene/json.hpp>

#include "scene_fixture.hpp"

namespace atrium::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Commands = SceneFixture;

TEST_F(Commands, QuerySurvivesBadLinesAndWaitsForBuild)
{
    const std::string ray =
        R"({"query": "RayShooting", "origin": [0, 1, 1], "direction": [1, 0, 0]})";
    std::istringstream requests(
        "\xEF\xBB\xBF\r\n"
        R"({"op": "add", "name": "a", "box": {"min": [2.1, 0, 0], "max": [3, 2, 2]}})"
        "\r\n" +
        ray + "\n{not json\n[]\n" +
        R"({"op": "update", "name": "a", "position": [1, 0, 0], "colour": "red"})"
        "\n"
        R"({"op": "build"})"
        "\n" +
        ray);
    std::stringstream answers;
    std::ostringstream messages;
    EXPECT_FALSE(cli::answer_requests(load(""), requests, answers, messages));

    std::vector<std::string> lines;
    for (std::string line; std::getline(answers, line);) {
        lines.push_back(line);
    }
    EXPECT_THAT(lines, ElementsAre(R"({"ok": true})", R"({"hit": null})", HasSubstr("not JSON"),
                                   HasSubstr("\"error\""), HasSubstr("colour"), R"({"ok": true})",
                                   HasSubstr(R"("distance": 2.1,)")));
    EXPECT_THAT(messages.str(), HasSubstr("line 4"));
}

TEST_F(Commands, ASettingGoesToAStructureIfOneHasThatName)
{
    const Value config = cli::configure(
        {.file = folder.write("c.yaml", "plugins: {cds_container: {queries: {all: a, X: b}}}"),
         .bindings = {"all=c"},
         .settings = {"c.size=0.5", "audio.hrtf=false"}});
    EXPECT_EQ(scene::to_json(*config.find("plugins")),
              R"({"cds_container": {"queries": {"X": "b", "all": "c"}, )"
              R"("structures": {"c": {"size": 0.5}}}, "audio": {"hrtf": false}})");
}

TEST_F(Commands, OptionsChangeTheDefaultsOfAConfigurationWithoutQueries)
{
    Value config = cli::configure({.file = folder.write("c.yaml", "plugins: {audio: {voices: 8}}"),
                                   .bindings = {"RayShooting=kdtree"},
                                   .settings = {"octree.cell_size=0.5"}});
    Value& container = config["plugins"]["cds_container"];
    EXPECT_EQ(container["queries"]["RayShooting"], Value("kdtree"));
    EXPECT_EQ(container["queries"]["Collision"], Value("bvh"));
    EXPECT_EQ(container["structures"]["octree"]["cell_size"], Value(0.5));
}

TEST_F(Commands, InfoCountsRoomsOnlyIfTheyAreBound)
{
    const std::string scene = "objects:\n" + storey(0, 5);
    const Value info = cli::gather_info(load(scene));
    EXPECT_EQ(info.find("triangles")->number(), 7 * 12);
    EXPECT_EQ(info.find("rooms")->number(), 2);
    EXPECT_GT(info.find("apertures")->number(), 0);
    EXPECT_THAT(cli::info_text(info), HasSubstr("10.4 x 3.2 x 4.4 m"));

    const Value rays_only = cli::gather_info(
        load(scene, Value::parse("plugins: {cds_container: {queries: {RayShooting: bvh}}}", "c")));
    EXPECT_TRUE(rays_only.find("rooms")->is_null());
    EXPECT_TRUE(rays_only.find("room_list")->is_null());
    EXPECT_EQ(rays_only.find("structures")->entries().size(), 1);
}

TEST_F(Commands, InfoListsRoomsAndTheirOpenWays)
{
    std::string scene = "objects:\n" + storey(0, 2.9);
    scene += "  - {name: a, box: {min: [7, 0, 0], max: [7.2, 2.8, 1.5]}}\n"
             "  - {name: b, box: {min: [7, 0, 2.5], max: [7.2, 2.8, 4]}}\n";
    for (const bool flat : {false, true}) {
        scene::SceneWorld& house =
            load(scene, cli::configure({.bindings = {flat ? "all=quadtree" : "all=octree"}}));
        const Value info = cli::gather_info(house);
        EXPECT_EQ(*info.find("plan_height"), flat ? Value(1.5) : Value());
        const auto rooms = info.find("room_list")->items();
        ASSERT_EQ(rooms.size(), 3U);
        auto lookup = house.world().query<RegionLookup>();
        std::size_t ways = 0;
        for (const Value& room : rooms) {
            const Region region = lookup.at(room.find("point")->vec3()).value();
            EXPECT_EQ(*room.find("id"), Value(region.id));
            EXPECT_EQ(*room.find(flat ? "area" : "volume"), Value(region.area + region.volume));
            for (const Value& way : room.find("open")->items()) {
                EXPECT_NEAR(way.find("center")->vec3().x(), 7.1, 0.4);
                EXPECT_NE(*way.find("to"), *room.find("id"));
                ++ways;
            }
        }
        EXPECT_EQ(ways, 2U);
        EXPECT_THAT(cli::info_text(info),
                    ::testing::ContainsRegex(flat ? R"(\] +[0-9] \([0-9.]+ m\))"
                                                  : R"(\] +[0-9] \([0-9.]+ m²\))"));
    }
}

TEST_F(Commands, OutputIsReplacedWholeOrNotAtAll)
{
    const std::filesystem::path file = folder.write("out", "old");
    {
        const cli::OutputFile abandoned(file);
        std::ofstream(abandoned.temporary_path()) << "half";
    }
    EXPECT_EQ(content_of(file), "old");
    EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder.path())), 1);

    std::filesystem::create_symlink(file, folder.path() / "link");
    cli::OutputFile(folder.path() / "link").commit("new");
    EXPECT_EQ(content_of(file), "new");
    EXPECT_THAT([&] { return cli::OutputFile(folder.path() / "no/out"); }, refuses("no/out"));
}

} // namespace
} // namespace atrium::testing
