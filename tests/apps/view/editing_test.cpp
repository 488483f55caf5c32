#include <view/changes.hpp>
#include <view/settings.hpp>

#include "importers/grid_files.hpp"
#include "support/worlds.hpp"
#include "viewing.hpp"

namespace atrium::view {
namespace {

using Editing = Viewing;

TEST_F(Editing, DeletingAWallJoinsTwoRoomsAndUndoPartsThem)
{
    open(hall + divider + listener);
    EXPECT_EQ(settled_rooms(), 2);
    click(Tool::select, {5, 1, 2});
    session->tools.delete_selection();
    EXPECT_EQ(settled_rooms(), 1);
    EXPECT_TRUE(session->editor.is_modified());
    say("undo");
    EXPECT_EQ(settled_rooms(), 2);
    EXPECT_FALSE(session->editor.is_modified());
    say("redo");
    EXPECT_EQ(settled_rooms(), 1);
    EXPECT_EQ(say("redo"), "Nothing to redo");
}

TEST_F(Editing, AWallThatIsDrawnRoughlySealsTheRoom)
{
    open(hall + radio + listener);
    const double open_db = level_db();
    for (const bool plan : {false, true}) {
        session->preferences.plan = plan;
        drag(Tool::wall, {6, 0, 0.25F}, {6.15F, 0, 3.8F});
        EXPECT_EQ(settled_rooms(), 2);
        auto paths = world().query<AirPath>();
        EXPECT_FALSE(paths.shortest({2, 1, 2}, {8, 1, 2}));
        EXPECT_LT(level_db(), open_db - 20);
        say("undo");
    }
}

TEST_F(Editing, ADoorFitsItsDoorwaySwingsAwayAndShutsExactly)
{
    open(hall + doorway + radio + listener);
    click(Tool::door, {5.1F, 0, 1.8F});
    const Box shut = world().find("door 1")->bounds;
    EXPECT_TRUE(shut.isApprox(Box(Vec3(5.075F, 0, 1.5F), Vec3(5.125F, 2.1F, 2.5F)), 0.003F));
    const double shut_db = level_db();

    const auto toggle = [&] {
        session->tools.toggle_door(session->queries(), at({3, 0, 2}), session->walker.eye());
        run(25);
    };
    toggle();
    EXPECT_NEAR(world().find("door 1")->bounds.max().x(), 6.1, 0.01);
    EXPECT_GT(level_db(), shut_db + 10);
    toggle();
    EXPECT_TRUE(world().find("door 1")->bounds.isApprox(shut, 0));
    EXPECT_EQ(say("undo"), "Undid: shut door 1");
    EXPECT_EQ(say("undo"), "Undid: open door 1");
    EXPECT_EQ(say("undo"), "Undid: add door 1");

    say("redo");
    say("redo");
    say("save");
    open(content_of());
    toggle();
    EXPECT_TRUE(world().find("door 1")->bounds.isApprox(shut, 0.003F)) << "it was saved open";
}

TEST_F(Editing, WhatIsBeingDraggedMayBeRemoved)
{
    open(hall + divider + listener);
    session->tools.press(session->queries(), at({5, 1, 2}));
    say(R"({"op": "remove", "name": "divider"})");
    session->tools.release(session->queries(), at({5, 1, 1}));
    EXPECT_EQ(session->editor.undoable(), "delete divider");
}

TEST_F(Editing, ADragMovesAPropAndItsSourceInOneStep)
{
    open(hall +
         "  - {name: case, box: {min: [0, 0, 0], max: [1, 2, 1]}, position: [6, 0, 1.5], role: "
         "prop}\n" +
         "sources: [{name: radio, sound: tune.wav, object: case, position: [6.5, 1.9, 2.4], loop: "
         "true}]\n" +
         listener);
    const auto source = [&] { return vec3_at(*session->editor.edited().sources[0], "position"); };
    // At eye level, where no floor is under the pointer.
    drag(Tool::select, {6, 1.6F, 1.7F}, {6, 1.6F, 0.7F});
    EXPECT_TRUE(world().find("case")->position.isApprox(Vec3(6, 0, 0.5F)));
    EXPECT_TRUE(source().isApprox(Vec3(6.5F, 1.9F, 1.4F)));
    drag(Tool::select, {6, 1, 0.7F}, {6, 1.5F, 0.7F}, true);
    EXPECT_NEAR(world().find("case")->position.y(), 0.5, 1e-3);
    say("undo");
    say("undo");
    EXPECT_FALSE(session->editor.is_modified());

    session->tools.turn_selection(90);
    EXPECT_TRUE(world().find("case")->bounds.center().isApprox(Vec3(6.5F, 1, 2)));
    session->tools.delete_selection();
    const LiveSources& live_sources = session->editor.live().live_sources();
    EXPECT_TRUE(
        live_sources.position_of(live_sources.all().begin()->second).isApprox(Vec3(6.9F, 1.9F, 2)));
}

TEST_F(Editing, ASourceIsAddedHeardDraggedAndDeleted)
{
    open(hall + listener);
    EXPECT_LT(level_db(), -100);
    click(Tool::source, {6, 0, 2});
    EXPECT_GT(level_db(), -50);
    session->preferences.plan = true;
    drag(Tool::select, {6, 1, 2}, {8, 1, 3});
    const SourceState state = world().service<Audio>().state(
        session->editor.live().live_sources().all().begin()->second.id);
    EXPECT_TRUE(state.position.isApprox(Vec3(8, 1, 3), 1e-3F));
    EXPECT_GT(state.seconds, 0.9) << "it goes on playing";
    session->tools.delete_selection();
    EXPECT_TRUE(session->editor.live().live_sources().all().empty());
}

TEST_F(Editing, OneSwitchTakesTheAcousticsAway)
{
    open(hall + divider + radio + listener);
    const double muffled_db = level_db();
    say("set acoustics off");
    const double plain_db = level_db();
    EXPECT_GT(plain_db, muffled_db + 15);
    EXPECT_EQ(world().service<Audio>().reverb().wet_db, -silence_db);
    say("set acoustics on");
    std::ignore = level_db();
    EXPECT_LT(level_db(), plain_db - 15);
}

TEST_F(Editing, VoxelsAreDugPlacedAndTakenBack)
{
    std::ignore = folder.write("block.schem",
                               testing::deflated(testing::schematic(
                                   2, {2, 2, 2}, std::vector<std::string>(8, "minecraft:stone"))));
    open("objects: [{name: block, voxels: block.schem, voxel_size: 0.5, position: [4, 1, 1.5]}]\n" +
         listener);
    const auto distance = [&] {
        return session->queries().rays.closest({2, 1.75F, 2.25F}, {1, 0, 0})->distance;
    };
    click(Tool::dig, {4, 1.75F, 2.25F});
    EXPECT_FLOAT_EQ(distance(), 2.5);
    session->preferences.material = "glass";
    click(Tool::place, {4.5F, 1.75F, 2.25F});
    click(Tool::place, {4, 1.75F, 2.25F});
    EXPECT_FLOAT_EQ(distance(), 1.5);
    say("undo");
    say("undo");
    EXPECT_FLOAT_EQ(distance(), 2.5);
    say("redo");
    say("save");
    say("reload");
    EXPECT_EQ(session->queries().rays.closest({2, 1.75F, 2.25F}, {1, 0, 0})->material,
              world().material_id("glass"));
    EXPECT_THAT([&] { click(Tool::dig, {4, 9, 2}); }, refuses("voxels"));
}

TEST_F(Editing, AFieldIsPaintedErasedSavedAndBaked)
{
    open("objects: [{name: ground, box: {min: [-20, -1, -20], max: [20, 0, 20]}}]\n" + listener);
    session->preferences.plan = true;
    EXPECT_THAT([&] { click(Tool::paint, {8, 0, 0}); }, refuses("no field"));
    const std::string field = session->tools.add_field();
    const auto painted = [&] {
        return session->queries().ambience.painted(field, {MapPoint(-20, -20), MapPoint(20, 20)});
    };
    session->preferences.brush = 1;
    drag(Tool::paint, {8, 0, -5}, {8, 0, 5});
    EXPECT_NEAR(painted(), 20 + std::numbers::pi, 0.7);
    EXPECT_GT(level_db(), -60);
    drag(Tool::paint, {8, 0, 0}, {8, 0, 9}, true);
    EXPECT_NEAR(painted(), 10, 1);
    say("undo");
    const float whole = painted();
    EXPECT_NEAR(whole, 20 + std::numbers::pi, 0.7);

    EXPECT_THAT(say("bake save river.bake"), HasSubstr("nothing has been baked"));
    session->show_progress = [](double /*share*/) { throw Error("cancelled"); };
    EXPECT_THAT(say("bake 4"), HasSubstr("cancelled"));
    session->show_progress = {};
    EXPECT_THAT(say("bake 4"), HasSubstr("Baked"));
    say("bake save river.bake");
    say("save");
    scene::SceneWorld stored(default_config(), folder.path() / "scene.yaml", [](const Warning&) {});
    auto ambience = stored.world().query<Ambience>();
    EXPECT_FLOAT_EQ(ambience.painted(field, {MapPoint(-20, -20), MapPoint(20, 20)}), whole);
    EXPECT_TRUE(ambience.emitters({{-15, 1.5F, 0}}).front().baked);

    click(Tool::paint, {-8, 0, 0});
    EXPECT_THAT(say("bake load river.bake"), HasSubstr("error"));
    say("save");
    EXPECT_THAT(content_of(), Not(HasSubstr("river.bake")))
        << "a stale bake would keep the scene from loading";
}

TEST_F(Editing, AMaterialChangesAndComesBack)
{
    open(hall + listener);
    const auto concrete = [&] {
        return testing::frame_of(world().snapshot()).resource<Material>(0);
    };
    const Material built_in = concrete();
    for (const char* keys : {"{absorption: 0.5}", "{loss_db: 7}"}) {
        session->editor.change("tune", [&](EditableScene& edited) {
            update_material(edited, "Concrete", Value::parse(keys, ""));
        });
    }
    EXPECT_EQ(concrete().absorption[1], 0.5);
    EXPECT_EQ(concrete().loss_db[1], 7);
    session->editor.undo();
    EXPECT_EQ(concrete().loss_db, built_in.loss_db);
    session->editor.undo();
    EXPECT_EQ(concrete().absorption, built_in.absorption);
}

TEST_F(Editing, AChangeThatFailsHalfWayLeavesNothing)
{
    open(hall + divider + listener);
    const auto change = [&] {
        session->editor.change("both", [](EditableScene& edited) {
            remove_object(edited, "divider", Vec3::Zero());
            add_object(edited,
                       Value::parse("{name: crate, box: {min: [0, 0, 0], max: [1, 1, 1]}}", ""));
            edited.sources.push_back(
                entry_of(Value::parse("{name: a, sound: missing.wav, position: [0, 0, 0]}", "")));
        });
    };
    EXPECT_THAT(change, refuses("missing.wav"));
    EXPECT_NE(world().find("divider"), nullptr);
    EXPECT_EQ(world().find("crate"), nullptr);
    EXPECT_EQ(say("undo"), "Nothing to undo");
}

TEST_F(Editing, TheConsoleTakesRequests)
{
    open(hall + listener);
    const auto distance = [&] {
        return scene::from_json(say(
            R"({"query": "RayShooting", "origin": [2, 0.5, 2], "direction": [1, 0, 0]})"))
            ["hit"]["distance"]
                .number();
    };
    EXPECT_EQ(say(R"({"op": "add", "name": "a", "box": {"min": [4, 0, 1], "max": [5, 1, 3]}})"),
              R"({"ok": true})");
    EXPECT_EQ(distance(), 2);
    say(R"({"op": "update", "name": "a", "position": [1, 0, 0]})");
    EXPECT_EQ(distance(), 3);
    say(R"({"op": "rebuild", "name": "a", "vertices": [[6, -1, 0], [6, -1, 4], [6, 3, 2]], "triangles": [[0, 1, 2]]})");
    say(R"({"op": "bind", "query": "RayShooting", "structure": "kdtree"})");
    say("save");
    say("reload");
    EXPECT_EQ(distance(), 5);
    EXPECT_EQ(
        std::ranges::find(session->bindings(), "RayShooting", &Session::Binding::query)->structure,
        "kdtree");
    say(R"({"op": "remove", "name": "a"})");
    EXPECT_EQ(distance(), 8);
}

TEST_F(Editing, TheConsoleNamesWhatIsWrongAndChangesNothing)
{
    open(hall + listener);
    const Value settings = list_settings(session->preferences);
    for (const auto& [line, problem] : std::initializer_list<std::pair<const char*, const char*>>{
             {"shwo rooms", R"(did you mean "show")"},
             {"show rooms celsl", R"(did you mean "cells")"},
             {"set fov 500", "from 10 to 140"},
             {"set shadows 3", "true or false"},
             {"set material cheese", "cheese"},
             {"set cells rtree", "rtree"},
             {"set sound none.wav", "none.wav"},
             {"set audio.voices -1", "voices"},
             {"bind RayShooting rtree", "rtree"},
             {"bind Cells bvh", "Cells"},
             {"go 1 2", "three numbers"},
             {"go 1 nan 2", "finite"},
             {"save level.obj", ".yaml"},
             {"save no/such/folder.yaml", "cannot write"},
             {"bake", "no `fields`"},
             {R"({"op": "add", "name": "east", "box": {"min": [0, 0, 0], "max": [1, 1, 1]}})",
              "already"},
             {R"({"op": "set_voxel", "name": "east", "voxel": [0, 0, 0], "material": "none"})",
              "east"},
             {R"({"op": "paint", "name": "river", "center": [0, 0], "radius": 1})", "river"},
             {R"({"op": "remove", "name": "ghost"})", "ghost"},
             {R"({"query": )", "not JSON"}}) {
        EXPECT_THAT(say(line),
                    ::testing::AllOf(::testing::StartsWith("error: "), HasSubstr(problem)))
            << line;
    }
    EXPECT_EQ(list_settings(session->preferences), settings);
    EXPECT_FALSE(session->preferences.overlays.rooms);
    EXPECT_FALSE(session->editor.is_modified());
    EXPECT_EQ(settled_rooms(), 1);
}

TEST_F(Editing, ASettingOfAPluginKeepsTheEdits)
{
    open(hall + divider + radio + listener);
    session->editor.remove_object("divider");
    const double loud_db = level_db();
    say("set audio.gain_db -30");
    EXPECT_NEAR(level_db(), loud_db - 30, 1);
    say("undo");
    EXPECT_EQ(settled_rooms(), 2);
}

TEST_F(Viewing, ASceneWhoseRoomsAreRefusedOpensAndAnswersOtherQueries)
{
    Value config = default_config();
    config["plugins"]["cds_container"]["structures"]["quadtree"]["room_method"] = "hybrid_2";
    for (const char* query : {"RegionLookup", "ApertureSearch"}) {
        config["plugins"]["cds_container"]["queries"][query] = "quadtree";
    }
    const std::string far = "  - {name: far, box: {min: [9000, 0, 0], max: [9001, 3, 1]}}\n";
    session.emplace(config, folder.write("scene.yaml", hall + far + listener), Output::manual, log);
    run(2);
    EXPECT_THAT(say(R"({"query": "RayShooting", "origin": [2, 1, 2], "direction": [1, 0, 0]})"),
                HasSubstr("east"));
    EXPECT_THAT(say(R"({"query": "RegionLookup", "point": [2, 1, 2]})"), HasSubstr("cells across"));
}

} // namespace
} // namespace atrium::view
