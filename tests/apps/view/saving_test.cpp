#include <regex>

#include <atrium/scene.hpp>
#include <view/changes.hpp>

#include "viewing.hpp"

namespace atrium::view {
namespace {

class Saving : public Viewing {
public:
    void move(const char* name)
    {
        session->editor.change("move", [&](EditableScene& edited) {
            update_object(edited, name, Value::map({{"position", Vec3(1, 0, 0.5F)}}));
        });
    }
    [[nodiscard]] bool has(const char* name) const
    {
        return std::filesystem::exists(folder.path() / name);
    }
    /// As another command would.
    [[nodiscard]] std::unique_ptr<scene::SceneWorld> load(const char* name = "scene.yaml") const
    {
        return std::make_unique<scene::SceneWorld>(default_config(), folder.path() / name,
                                                   [](const Warning&) {});
    }
};

const std::string commented = R"(# My scene.
version: 1

objects:   # All of them.
- name: 007      # A spy.
  box:
    min: [0, 0, 0]
    max: [1, 1, 1]

# The middle one.
- {name: b, box: {min: [2, 0, 0], max: [3, 1, 1]}}  # Moves.
- {name: "c: #3", box: {min: [4, 0, 0],
   max: [5.50, 1, 1]}}
- {name: d, box: {min: [6, 0, 0], max: [7, 1, 1]}}

listener: {position: [2, 1.6, 5]}
# The end.
)";

TEST_F(Saving, LeavesAnUneditedFileAsItWas)
{
    open(commented);
    say("save");
    EXPECT_EQ(content_of(), commented);
    EXPECT_FALSE(has("scene.yaml.bak"));
}

TEST_F(Saving, GivesAFileThatAGameLoads)
{
    open(hall + divider + radio + listener);
    move("divider");
    session->editor.remove_object("roof");
    say(R"({"op": "add", "name": "crate", "material": "wood",
            "box": {"min": [3, 0, 1], "max": [4, 2, 3]}})");
    say("save");

    World game;
    const Scene level(game, folder.path() / "scene.yaml");
    EXPECT_EQ(level.objects().size(), 7);
    EXPECT_EQ(game.find("roof"), nullptr);
    EXPECT_EQ(game.find("divider")->position, Vec3(1, 0, 0.5F));
    EXPECT_EQ(level.source("radio").settings.position, Vec3(8, 1, 0.7F));
    const SceneListener start = level.listener().value();
    const Hit hit = game.query<RayShooting>().closest(start.position, start.facing).value();
    EXPECT_EQ(hit.object, game.find("crate")->id);
    EXPECT_EQ(hit.material, game.material_id("wood"));
}

TEST_F(Saving, RewritesOnlyTheLinesThatChanged)
{
    for (const std::string end : {"\n", "\r\n"}) {
        const auto ended = [&](const std::string& text) {
            return std::regex_replace(text, std::regex("\n"), end);
        };
        open("\xEF\xBB\xBF" + ended(commented));
        move("b");
        session->editor.remove_object("d");
        say(R"({"op": "add", "name": "yes", "box": {"min": [0, 0, 0], "max": [1, 1, 1e-7]}})");
        say("save");
        std::string wanted = std::regex_replace(commented, std::regex(R"(\]\}\}  # Moves)"),
                                                "]}, position: [1, 0, 0.5]}  # Moves");
        wanted =
            std::regex_replace(wanted, std::regex("- .name: d.*"),
                               R"(- {name: "yes", box: {min: [0, 0, 0], max: [1, 1, 1e-07]}})");
        EXPECT_EQ(content_of(), ended(wanted));
        EXPECT_FALSE(has("scene.yaml.bak"));
    }
}

TEST_F(Saving, KeepsTheOldFileIfACommentCannotStay)
{
    open(commented);
    move("007");
    say("save");
    EXPECT_THAT(content_of(), HasSubstr("# A spy.\n- {name: 007, "));
    move("c: #3");
    say("save");
    EXPECT_THAT(content_of(), HasSubstr("position: [1, 0, 0.5]}\n- {name: d"));
    const std::string before = content_of();
    session->editor.remove_object("b");
    EXPECT_THAT(say("save"), HasSubstr("scene.yaml.bak"));
    EXPECT_EQ(content_of("scene.yaml.bak"), before);
    say("save copy.json");
    EXPECT_EQ(load("copy.json")->world().find("007")->position, Vec3(1, 0, 0.5F));
}

TEST_F(Saving, WritesOutAliasesWhoseAnchorHasChanged)
{
    open(R"(objects:
  # Twins.
  - &twin {name: a, box: {min: [0, 0, 0], max: [1, 1, 1]}, position: [5, 0, 0]}
  - {<<: *twin, name: b}
listener: {position: &up [0, 1, 0], facing: *up}
)");
    move("a");
    say("save");
    const auto scene_world = load();
    EXPECT_EQ(scene_world->world().find("a")->position, Vec3(1, 0, 0.5F));
    EXPECT_EQ(scene_world->world().find("b")->position, Vec3(5, 0, 0));
    EXPECT_THAT(content_of(), HasSubstr("# Twins."));
    EXPECT_THAT(content_of(), HasSubstr("facing: *up"));
}

TEST_F(Saving, JsonStaysJson)
{
    open(R"({"objects": [{"name": "a", "box": {"min": [0, 0, 0], "max": [1, 1, 1]}}]})",
         "scene.json");
    move("a");
    say("save");
    EXPECT_EQ(scene::from_json(content_of("scene.json")), session->editor.edited().document());
}

TEST_F(Saving, TheTimelineLosesOnlyWhatNamedADeletedThing)
{
    open(hall + divider + radio + listener + R"(timeline:
  - {at: 1, op: update, name: divider, position: [1, 0, 0]}
  - {at: 2, op: update, name: radio, gain_db: -6}
  - {at: 3, op: remove, name: east}
  - {at: 4, op: remove, source: radio}
)");
    EXPECT_NE(world().find("east"), nullptr);
    session->editor.remove_object("divider");
    session->editor.remove_source("radio");
    EXPECT_THAT(log.lines().back().text, HasSubstr("2 of the timeline's events"));
    say("save");
    EXPECT_EQ(load()->content().timeline.size(), 1);
    say("undo");
    say("undo");
    say("save");
    EXPECT_EQ(load()->content().timeline.size(), 4);
}

TEST_F(Saving, AMeshGetsASceneBesideItAndTakesTheTestSoundAlong)
{
    const std::string mesh = "v 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 3\n";
    std::ignore = folder.write("level.yaml", "# Another's.\n");
    open(mesh, "level.obj");
    click(Tool::source, {2, 0, 2});
    say("save");
    EXPECT_EQ(content_of("level.obj"), mesh);
    EXPECT_EQ(content_of("level.yaml"), "# Another's.\n");
    EXPECT_THAT(content_of("level-2.yaml"), HasSubstr("mesh: level.obj}"));

    std::filesystem::create_directory(folder.path() / "deeper");
    say("save deeper/copy.yaml");
    session.reset();
    for (const char* name : {"level-2.yaml", "deeper/copy.yaml"}) {
        const auto scene_world = load(name);
        EXPECT_EQ(scene_world->world().find("level")->mesh.triangle_count(), 1);
        EXPECT_EQ(scene_world->content().sources.size(), 1);
    }
}

TEST_F(Saving, ShapesAndHullsGoToAnotherFolder)
{
    std::ignore =
        folder.write("rock.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\n");
    open(R"(objects:
  - {name: rock, hull: rock.obj}
  - {name: wedge, hull: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]}
  - {name: post, sphere: {radius: 1}}
)" + listener);
    say(R"({"op": "rebuild", "name": "post", "cylinder": {"radius": 1, "half_axis": [0, 1, 0]}})");
    std::filesystem::create_directory(folder.path() / "deeper");
    say("save deeper/copy.yaml");
    const auto scene_world = load("deeper/copy.yaml");
    for (const auto& [name, triangles] : {std::pair("rock", 4), {"wedge", 4}, {"post", 80}}) {
        EXPECT_EQ(scene_world->world().find(name)->mesh.triangle_count(), triangles);
    }
}

TEST_F(Saving, ASceneThatWouldNotLoadGoesBesideTheGoodOne)
{
    const std::string late = R"("name": "late", "box": {"min": [0, 0, 0], "max": [1, 1, 1]}})";
    const std::string text = hall + R"(timeline: [{"at": 3, "op": "add", )" + late + "]\n";
    open(text);
    say(R"({"op": "add", )" + late);
    EXPECT_THAT(say("save"), HasSubstr("scene-unfinished.yaml"));
    EXPECT_EQ(content_of(), text);
    EXPECT_THAT(content_of("scene-unfinished.yaml"), HasSubstr("- {name: late"));
    EXPECT_TRUE(session->editor.is_modified());
}

TEST_F(Saving, ASoundInAnotherFolderGetsARelativePath)
{
    std::filesystem::create_directory(folder.path() / "scenes");
    open(hall + listener, "scenes/scene.yaml");
    say("set sound ../tune.wav");
    click(Tool::source, {6, 0, 2});
    say("save");
    EXPECT_THAT(content_of("scenes/scene.yaml"), HasSubstr(R"(sound: "../tune.wav")"));
}

TEST_F(Saving, NeitherAReadOnlySceneNorAPictureIsReplaced)
{
    open(hall + listener);
    std::filesystem::permissions(session->editor.path(), std::filesystem::perms::owner_read);
    move("east");
    EXPECT_THAT(say("save"), HasSubstr("read-only"));
    EXPECT_EQ(content_of(), hall + listener);
    draw_until_at_rest();
    EXPECT_THAT(say("shot river.png"), HasSubstr("Wrote"));
    EXPECT_THAT(say("shot river.png"), HasSubstr("exists already"));
}

TEST_F(Saving, AFileThatChangesOnDiskIsReloadedAndNoEditIsLost)
{
    open(hall + listener);
    say("go 3 1.6 1");
    move("east");
    std::ignore = folder.write("scene.yaml", hall + divider + listener);
    run(20);
    EXPECT_EQ(settled_rooms(), 2);
    EXPECT_TRUE(session->walker.eye().isApprox(Vec3(3, 1.6F, 1)));
    EXPECT_FALSE(session->editor.is_modified());
    say("undo");
    EXPECT_EQ(world().find("divider"), nullptr);
    EXPECT_EQ(world().find("east")->position, Vec3(1, 0, 0.5F));

    const std::uint64_t loads = session->editor.loads();
    say("save");
    run(20);
    EXPECT_EQ(session->editor.loads(), loads) << "its own saving is no change";
    EXPECT_THAT(content_of("scene.yaml.bak"), HasSubstr("divider"));
}

TEST_F(Saving, AFileThatBreaksOnDiskIsReportedOnceAndNotLost)
{
    open(hall + listener);
    const std::size_t said = log.count();
    std::ignore = folder.write("scene.yaml", hall + "  - {name: half\n");
    run(40);
    EXPECT_EQ(log.count(), said + 1);
    EXPECT_THAT(log.lines().back().text, HasSubstr("scene.yaml:"));
    EXPECT_EQ(settled_rooms(), 1);
    say("save");
    EXPECT_THAT(content_of("scene.yaml.bak"), HasSubstr("half"));
}

} // namespace
} // namespace atrium::view
