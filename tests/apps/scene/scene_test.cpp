#include <atrium/importers.hpp>
#include <scene/scene_world.hpp>
#include <scene/timeline.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

class SceneFile : public ::testing::Test {
public:
    /// A scene may name a.obj and a.wav.
    scene::SceneWorld& load(const std::string& text, std::string_view name = "scene.yaml")
    {
        std::ignore = folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
        std::ignore = folder.write("a.wav", "");
        return scene_world.emplace(default_config(), folder.write(name, text),
                                   [this](const Warning& warning) { warnings += warning.text; });
    }

    auto loading(const std::string& text)
    {
        return [this, text] { load(text); };
    }

    ScratchFolder folder;
    std::string warnings;
    std::optional<scene::SceneWorld> scene_world;
    const std::string wall =
        "objects:\n  - name: wall\n    box: {min: [0, 0, 0], max: [1, 2, 4]}\n";
    const std::string radio = "sources: [{name: radio, sound: a.wav, position: [1, 2, 3]}]\n";
};

TEST_F(SceneFile, PlacesObjects)
{
    const Object& object =
        *load(wall + "    position: [10, 0, 0]\n    rotation: [0, 90, 0]\n    scale: 2\n"
                     "    role: prop\n    material: Wood\n    layers: 6\n    solid: false\n")
             .world()
             .find("wall");
    EXPECT_TRUE(object.bounds.isApprox(Box(Vec3(10, 0, -2), Vec3(18, 4, 0)), 1e-4F));
    EXPECT_EQ(object.role, Role::prop);
    EXPECT_EQ(object.material, scene_world->world().material_id("wood"));
    EXPECT_EQ(object.layers, 6);
    EXPECT_FALSE(object.solid);
}

TEST_F(SceneFile, WarnsOfALevelThatLooksToBeOnItsSide)
{
    const auto warning_for = [&](const std::string& size, const std::string& keys) {
        std::ignore = folder.write("b.obj", "v 0 0 0\nv 1 0 0\nv " + size + "\nf 1 2 3\n");
        warnings.clear();
        load("objects: [{name: level, mesh: b.obj" + keys + "}]");
        return warnings;
    };
    EXPECT_THAT(warning_for("12 9 3", ""), ::testing::HasSubstr("up: z"));
    EXPECT_EQ(warning_for("12 9 3", ", scale: 0.5"), "");
    EXPECT_EQ(warning_for("12 9 3", ", role: terrain"), "");
    for (const char* plausible :
         {"12 3 9", "120 20 100", "20 90 20", "30 10 0.3", "1200 280 900"}) {
        EXPECT_EQ(warning_for(plausible, ""), "") << plausible;
    }
}

TEST_F(SceneFile, ReadsAsItWasSavedOrNamesWhatCannotBeSeen)
{
    EXPECT_NE(load("# Old.\robjects:\r  - name: a\r    mesh: a.obj\r").world().find("a"), nullptr);
    EXPECT_NO_THROW(scene_world->world().bind("all", "KdTree"));
    EXPECT_THAT(loading("objects:\n\t- name: a\n\t  mesh: a.obj\n"),
                refuses("scene.yaml:", "not tabs"));
    EXPECT_THAT(loading("version:\u00A01\nobjects:\n"), refuses("line 1 has a no-break space"));
    EXPECT_THAT(loading(wall + "timeline: [{at: 1, op: remove, name: wal}]"),
                refuses("did you mean \"wall\""));
    EXPECT_THAT(loading(wall + "edits: [{op: remove, name: wall}]"),
                refuses("scene.yaml:4", "timeline"));
}

TEST_F(SceneFile, IgnoresCaseInAnyScript)
{
    World& world = load("materials: {Wände: {}, Стена: {}}\n").world();
    EXPECT_EQ(world.material_id("WÄNDE"), world.material_id("wände"));
    EXPECT_EQ(world.material_id("СТЕНА"), world.material_id("стена"));
    EXPECT_NE(world.define("W\xE4nde", Material()), world.define("W\xF6nde", Material()));
}

TEST_F(SceneFile, AnAccentMayBeALetterOfItsOwn)
{
    const std::string one = "K\u00FCche";
    const std::string two = "Ku\u0308che";
    World& world = load("materials: {" + one + ": {}}\nobjects: [{name: " + two +
                        ", mesh: a.obj, material: " + two + "}]")
                       .world();
    ASSERT_NE(world.find(one), nullptr);
    EXPECT_EQ(world.find(one)->name, two);
    EXPECT_NE(frame_of(world.snapshot()).find(one), nullptr);
    world.remove(world.find(two)->id);
    EXPECT_NO_THROW(world.add({.name = one}));
}

TEST_F(SceneFile, GuessesAtWhatWasMeant)
{
    EXPECT_THAT(loading("objects: [{name: a, mesh: A.OBJ}]"), refuses("did you mean \"a.obj\""));
    EXPECT_THAT(loading(R"(objects: [{name: a, mesh: art\a.obj}])"), refuses("write /"));
    EXPECT_THAT(loading("sources: [{name: a, sound: a.waw, position: [0, 0, 0]}]"),
                refuses("did you mean \"a.wav\""));
    EXPECT_THAT(loading(wall + "    scale: 1,5\n"), refuses("not a comma"));
}

TEST_F(SceneFile, WarnsOfARangeThatTheDistanceModelIgnores)
{
    const std::string source =
        "sources: [{name: a, sound: a.wav, position: [0, 0, 0], max_distance: 9";
    load(source + ", distance_model: linear}]");
    EXPECT_EQ(warnings, "");
    load(source + "}]");
    EXPECT_THAT(warnings, ::testing::HasSubstr("max_distance has no effect"));
}

TEST_F(SceneFile, AReplacedMaterialKeepsWhatIsLeftOut)
{
    const auto brick_in = [](const World& world) {
        return frame_of(world.snapshot()).resource<Material>(world.material_id("brick"));
    };
    const Material before = brick_in(load("").world());
    const Material after = brick_in(load("materials: {Brick: {absorption: 0.75}}").world());
    EXPECT_EQ(after.absorption, (Bands{0.75F, 0.75F, 0.75F}));
    EXPECT_EQ(after.loss_db, before.loss_db);
    EXPECT_NE(after.loss_db, Material().loss_db);
}

TEST_F(SceneFile, ItsOwnFoliageIsAWallUnlessItSaysOtherwise)
{
    const auto foliage_in = [](const World& world) {
        return frame_of(world.snapshot()).resource<Material>(world.material_id("foliage"));
    };
    const Material own = foliage_in(load("materials: {foliage: {loss_db: 5}}").world());
    EXPECT_EQ(own.falloff, Falloff::mass_law);
    EXPECT_EQ(own.absorption, Material().absorption);
    EXPECT_EQ(foliage_in(load("materials: {foliage: {falloff: foliage}}").world()).loss_db,
              foliage_in(load("").world()).loss_db);
}

TEST_F(SceneFile, AFileUsedTwiceIsOneMesh)
{
    const World& world = load(R"(objects: [{name: a, mesh: a.obj}, {name: b, mesh: ./a.obj},
                                           {name: c, mesh: a.obj, surfaces: {"*": wood}}])")
                             .world();
    EXPECT_EQ(world.find("a")->mesh.identity(), world.find("b")->mesh.identity());
    EXPECT_NE(world.find("a")->mesh.identity(), world.find("c")->mesh.identity());
}

TEST_F(SceneFile, AMeshFileIsASceneOfOneObject)
{
    const World& world = load("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "Level 1.OBJ").world();
    EXPECT_NE(frame_of(world.snapshot()).find("Level 1"), nullptr);
}

TEST_F(SceneFile, TheTimelineSetsVoxelsOfOneObjectAlone)
{
    using namespace std::string_literals;
    std::ignore = folder.write("a.vox", "VOX \x96\0\0\0MAIN\0\0\0\0\x2C\0\0\0"
                                        "SIZE\x0C\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0\1\0\0\0"
                                        "XYZI\x08\0\0\0\0\0\0\0\1\0\0\0\0\0\0\1"s);
    const std::string objects =
        wall + "  - {name: a, voxels: a.vox}\n  - {name: b, voxels: a.vox}\n";
    World& world = load(objects + R"(timeline:
        - {at: 1, op: set_voxel, name: a, voxel: [0, 4, 0], material: wood}
        - {at: 2, op: Set_Voxel, name: b, voxel: [0, 0, 0], material: None}
        - {at: 3, op: rebuild, name: wall, voxels: a.vox, voxel_size: 2}
        - {at: 4, op: set_voxel, name: wall, voxel: [-1, 0, 0], material: glass})")
                       .world();
    EXPECT_EQ(world.find("a")->mesh.identity(), world.find("b")->mesh.identity());
    for (const scene::Event& event : scene_world->content().timeline) {
        scene::apply_edit(world, std::get<scene::Edit>(event.action));
    }
    EXPECT_EQ(world.find("a")->bounds.sizes(), Vec3(1, 5, 1));
    EXPECT_TRUE(world.find("b")->bounds.isEmpty());
    EXPECT_EQ(world.find("wall")->bounds.sizes(), Vec3(4, 2, 2));

    const auto editing = [&](const std::string& keys) {
        return loading(objects + "timeline: [{at: 1, " + keys + "}]");
    };
    EXPECT_THAT(editing("op: set_voxel, name: wall, voxel: [0, 0, 0], material: none"),
                refuses("scene.yaml:6", "not made of voxels"));
    EXPECT_THAT(editing("op: set_voxel, name: a, voxel: [0, 0.5, 0], material: none"),
                refuses("voxel", "whole"));
    EXPECT_THAT(editing("op: set_voxel, name: a, voxel: [0, 0, 0], material: wod"),
                refuses("\"wood\""));
    EXPECT_THAT(editing("op: setvoxel"), refuses("\"set_voxel\""));
}

TEST_F(SceneFile, AnImporterBringsItsOwnKeys)
{
    World& world = load("").world();
    world.service<Importers>().add({"hill",
                                    {},
                                    {"size"},
                                    Role::terrain,
                                    [](const std::filesystem::path&, const Value& options) {
                                        return Imported{
                                            box(Vec3::Zero(), options.find("size")->vec3())};
                                    }});
    const Value request =
        Value::load(folder.write("edit.yaml", "{op: add, name: h, hill: a.wav, size: [1, 2, 3]}"));
    Fields fields(request);
    scene::apply_edit(world, scene_world->edits().read(fields));
    EXPECT_EQ(world.find("h")->mesh.bounds().max(), Vec3(1, 2, 3));
    EXPECT_EQ(world.find("h")->role, Role::terrain);
}

TEST_F(SceneFile, MistakesAreNamedWithTheirLine)
{
    EXPECT_THAT(loading(wall + "    postion: [1, 0, 0]\n"), refuses("scene.yaml:4", "position"));
    EXPECT_THAT(loading(wall + "    scale: [1, 0, 1]\n"), refuses("scene.yaml:4", "scale"));
    EXPECT_THAT(loading(wall + "    material: concret\n"), refuses("scene.yaml:4", "concrete"));
    EXPECT_THAT(loading(wall + "    vertices: []\n"), refuses("scene.yaml:4", "`box`"));
    EXPECT_THAT(loading(wall + wall.substr(9)), refuses("scene.yaml:4", "wall"));
    EXPECT_THAT(loading("objects: [{name: a, mesch: a.obj}]"), refuses("mesch", "\"mesh\""));
    EXPECT_THAT(loading("objects: [{name: a}]"), refuses("`box`", "`mesh`"));
    EXPECT_THAT(loading("\nobjects: [{name: a, mesh: a.wav}]"), refuses("scene.yaml:2", "a.wav"));
    EXPECT_THAT(loading("objects: [{name: a, vertices: [[0, 0, 0]], triangles: [[0, 0, 1]]}]"),
                refuses("triangles", "vertex 1"));
    EXPECT_THAT(loading("version: 2"), refuses("version"));
    EXPECT_THAT(loading("sources: [{name: a, sound: b.wav, position: [0, 0, 0]}]"),
                refuses("b.wav"));
    EXPECT_THAT(loading("sources: [{name: a, sound: a.wav, object: car}]"), refuses("car"));
    EXPECT_THAT(loading("listener: {facing: [0, 0, 0]}"), refuses("facing"));
    EXPECT_THAT(loading("listener: {path: [{at: 2}, {at: 1}]}"), refuses("earlier"));
}

TEST_F(SceneFile, TheTimelineIsCheckedInOrderOfTimeAndLeavesTheWorldAlone)
{
    const std::string removal = wall + "timeline:\n  - {at: 5, op: remove, name: wall}\n";
    load(removal + "  - {at: 4, op: update, name: wall, position: [1, 0, 0]}\n");
    EXPECT_EQ(scene_world->content().timeline.front().at, 4);
    EXPECT_EQ(scene_world->world().find("wall")->position, Vec3::Zero());

    EXPECT_THAT(loading(removal + "  - {at: 6, op: update, name: wall, position: [1, 0, 0]}\n"),
                refuses("scene.yaml:6", "wall"));
    EXPECT_THAT(loading(removal + "  - {at: 6, op: bind, query: all, structure: rtree}\n"),
                refuses("scene.yaml:6", "rtree"));
    EXPECT_THAT(loading(radio + "timeline: [{at: 1, op: remove, name: radio},"
                                "           {at: 2, op: update, source: radio, gain_db: 0}]"),
                refuses("no source", "radio"));
}

TEST_F(SceneFile, ASourceOnAnObjectIsPlacedInWorldSpace)
{
    const auto& sources = load(wall + R"(    position: [10, 0, 0]
sources:
  - {name: a, sound: a.wav, object: wall}
  - {name: b, sound: a.wav, object: wall, position: [10, 5, 0]})")
                              .content()
                              .sources;
    EXPECT_EQ(sources[0].settings.position, Vec3(0.5F, 1, 2));
    EXPECT_EQ(sources[1].settings.position, Vec3(0, 5, 0));
}

TEST_F(SceneFile, ReadsConesAndPriorities)
{
    const auto with = [](const std::string& keys) {
        return "\nsources: [{name: a, sound: a.wav, position: [0, 0, 0], " + keys + "}]";
    };
    const SourceSettings source =
        load(with("priority: -3, facing: [0, 4, 0], cone: {outer_angle: 90, outer_loss_db: 20}"))
            .content()
            .sources[0]
            .settings;
    EXPECT_EQ(source.priority, -3);
    EXPECT_EQ(source.facing, Vec3::UnitY());
    EXPECT_EQ(source.cone.inner_angle, 0);
    EXPECT_EQ(source.cone.outer_angle, 90);
    EXPECT_EQ(source.cone.outer_loss_db, (Bands{20, 20, 20}));
    EXPECT_EQ(warnings, "");
    load(with("facing: [1, 0, 0]"));
    EXPECT_THAT(warnings, ::testing::HasSubstr("without a cone"));

    for (const auto& [keys, cause] :
         {std::pair("priority: 1.5", "priority"),
          {"facing: [0, 0, 0]", "facing"},
          {"cone: {inner_angle: 90, outer_angle: 60}", "greater than outer_angle"},
          {"cone: {outer_angle: 400}", "360"},
          {"cone: {outer_loss_db: -6}", "outer_loss_db"},
          {"cone: {inner_angel: 5}", "\"inner_angle\""}}) {
        EXPECT_THAT(loading(with(keys)), refuses("scene.yaml:2", cause));
    }
}

TEST_F(SceneFile, DefinesReverbs)
{
    const Snapshot snapshot = load(R"(reverbs:
  - {name: crypt, point: [1, 2, 3], decay_s: 4}
  - {name: nave, point: [9, 2, 3], decay_s: [3, 2, 1], wet_db: -6})")
                                  .world()
                                  .snapshot();
    const auto& crypt = snapshot.frame().resource<ReverbOverride>(0);
    EXPECT_EQ(crypt.point, Vec3(1, 2, 3));
    EXPECT_EQ(crypt.decay_s, (Bands{4, 4, 4}));
    EXPECT_FALSE(crypt.wet_db);
    EXPECT_EQ(snapshot.frame().resource<ReverbOverride>(1).decay_s, (Bands{3, 2, 1}));
    EXPECT_EQ(snapshot.frame().resource<ReverbOverride>(1).wet_db, -6);
}

TEST_F(SceneFile, RefusesBadReverbs)
{
    for (const auto& [keys, cause] : {std::pair("name: b, wet_db: 0", "point"),
                                      {"name: b, point: [0, 0, 0]", "`decay_s`"},
                                      {"name: b, point: [0, 0, 0], decay_s: 0", "0.01"},
                                      {"name: b, point: [0, 0, 0], decay: 1", "decay_s"},
                                      {"name: A, point: [0, 0, 0], wet_db: 0", "already"}}) {
        EXPECT_THAT(loading("reverbs:\n  - {name: a, point: [0, 0, 0], wet_db: 0}\n  - {" +
                            std::string(keys) + "}"),
                    refuses("scene.yaml:3", cause));
    }
}

TEST_F(SceneFile, ASourceTurnsWithItsObjectAndByTheTimeline)
{
    load(wall + R"(    rotation: [0, 90, 0]
sources: [{name: a, sound: a.wav, object: wall, facing: [1, 0, 0], cone: {inner_angle: 30}}]
timeline:
  - {at: 1, op: update, name: wall, rotation: [0, 180, 0]}
  - {at: 2, op: update, source: a, facing: [0, 0, 1], over: 4}
  - {at: 5, op: remove, name: wall})");
    scene::TimelinePlayer timeline(scene_world->world(), scene_world->content());
    const auto facing_at = [&](double seconds) {
        timeline.advance_to(seconds);
        return timeline.in_world(0).facing;
    };
    EXPECT_TRUE(facing_at(0).isApprox(Vec3::UnitX(), 1e-4F));
    EXPECT_TRUE(facing_at(1).isApprox(-Vec3::UnitZ(), 1e-4F));
    EXPECT_NEAR(std::abs(facing_at(4).x()), 1, 1e-4) << "an about-turn stays level";
    EXPECT_TRUE(facing_at(6).isApprox(Vec3::UnitZ(), 1e-4F));
    EXPECT_FALSE(timeline.settings(0).object);
}

TEST_F(SceneFile, TheListenerWalksAndTurnsSteadily)
{
    const scene::ListenerPath& walk = load(R"(listener:
  path:
    - {at: 1, position: [2, 0, 0], facing: [0, 0, -5]}
    - {at: 3, position: [6, 0, 0], facing: [0, 0, 1]}
    - {at: 4})")
                                          .content()
                                          .listener;
    EXPECT_EQ(walk.at(0).position, Vec3(2, 0, 0));
    EXPECT_EQ(walk.at(2).position, Vec3(4, 0, 0));
    EXPECT_NEAR(std::abs(walk.at(2).facing.x()), 1, 1e-5);
    EXPECT_EQ(walk.at(9).position, Vec3(6, 0, 0));
    EXPECT_EQ(walk.at(9).facing, Vec3::UnitZ());
}

TEST_F(SceneFile, AListenerWhoLooksUpOrDownDoesNotTurnRound)
{
    const scene::ListenerPath& walk = load(R"(listener:
  path:
    - {at: 0, facing: [0, 1, 0]}
    - {at: 2, facing: [1, 0, 0]}
    - {at: 4, facing: [0, -1, 0]})")
                                          .content()
                                          .listener;
    EXPECT_TRUE(walk.at(1).facing.isApprox(Vec3(1, 1, 0).normalized(), 1e-4F));
    EXPECT_TRUE(walk.at(3).facing.isApprox(Vec3(1, -1, 0).normalized(), 1e-4F));
}

} // namespace
} // namespace atrium::testing
