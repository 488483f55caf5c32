#include <atrium/ambience.hpp>
#include <atrium/terrains.hpp>
#include <commands/bake.hpp>
#include <plan/plan.hpp>
#include <scene/timeline.hpp>

#include "scene_fixture.hpp"

namespace atrium::testing {
namespace {

class OutdoorScenes : public SceneFixture {
public:
    OutdoorScenes()
    {
        // 3 by 3 samples, of which the middle one is 9 high.
        std::ignore = folder.write("hill.r16", std::string(18, '\0').replace(8, 1, "\x09"));
        std::ignore = folder.write("fire.wav", "");
    }

    const std::string land = "objects: [{name: hill, terrain: hill.r16, spacing: 50}]\n";
    const std::string fire = "fields:\n  - {name: <fire>, size: [50, 50], sound: fire.wav, "
                             "area: {min: [0, 0], max: [100, 100]}}\n";
    const MapArea whole{MapPoint(0, 0), MapPoint(100, 100)};
};

TEST_F(OutdoorScenes, TheTimelinePaintsAndDigsAndTheWalkFollowsTheGround)
{
    World& world = load(land + fire + R"(
listener: {above_ground: 2, path: [{at: 0, position: [0, 0, 50]}, {at: 4, position: [100, 0, 50]}]}
timeline:
  - {at: 1, op: paint, name: <fire>, area: {min: [0, 0], max: [10, 20]}, strength: 0.5}
  - {at: 2, op: paint, name: <fire>, center: [51, 51], to: [61, 51], radius: 0}
  - {at: 2, op: set_height, name: hill, sample: [1, 1], height: [[5, 4]]}
  - {at: 3, op: update, name: <fire>, gain_db: -6}
)")
                       .world();
    const scene::SceneContent& scene = scene_world->content();
    EXPECT_EQ(scene.listener.at(2).position, Vec3(50, 11, 50));
    scene::TimelinePlayer timeline(world, scene);
    timeline.advance_to(3);
    EXPECT_NEAR(world.query<Ambience>().painted("<fire>", whole), 100 + 6 * 4, 0.01);
    EXPECT_EQ(scene.listener.at(3).position, Vec3(75, 6.5F, 50));
    EXPECT_EQ(timeline.settings(0).field, "<fire>");
    EXPECT_EQ(timeline.settings(0).gain_db, -6);
}

TEST_F(OutdoorScenes, AFieldMayHaveFoliageAndAReverb)
{
    const std::string start = "fields: [{name: a, area: {min: [0, 0], max: [9, 9]}, size: [9, 9], ";
    World& world =
        load(start + "foliage: {db_per_metre: 1}, reverb: {wet_db: -9, fade: 3}}]").world();
    const FieldSettings settings = world.service<SoundFields>().settings("a");
    EXPECT_EQ(settings.foliage.value().db_per_metre, (Bands{1, 1, 1}));
    EXPECT_EQ(settings.reverb.value().wet_db, -9);
    EXPECT_EQ(settings.reverb.value().fade, 3);
    EXPECT_THAT([&] { load(start + "foliage: {hieght: 3}}]"); }, refuses(":1", "height"));
}

TEST_F(OutdoorScenes, MistakesAreBlamedByLine)
{
    const auto loading = [&](const std::string& text) { return [this, text] { load(text); }; };
    const std::string start = "\nfields: [{name: a, area: {min: [0, 0], max: [9, 9]}";
    EXPECT_THAT(loading(start + "}]"), refuses("scene.yaml:2", "`map`"));
    EXPECT_THAT(loading(start + ", map: gone.png}]"), refuses("scene.yaml:2", "gone.png"));
    EXPECT_THAT(loading(start + ", size: [9, 9], model: sectors}]"), refuses(":2", "sector"));
    EXPECT_THAT(loading(start + ", size: [9, 9], sound: gone.wav}]"), refuses(":2", "gone.wav"));
    EXPECT_THAT(loading("fields: [{name: a, area: {min: [0, 0, 0], max: [9, 0, 9]}}]"),
                refuses("x and z"));
    EXPECT_THAT(
        loading(fire + "timeline: [{at: 9, op: paint, name: fire, center: [0, 0], radius: 1}]"),
        refuses("scene.yaml:3", "<fire>"));
    EXPECT_THAT(
        loading(fire + "timeline: [{at: 9, op: update, name: <fire>, position: [0, 0, 0]}]"),
        refuses("scene.yaml:3", "cannot be moved"));
    EXPECT_THAT(
        loading(land +
                "timeline: [{at: 9, op: set_height, name: hill, sample: [3, 0], height: 1}]"),
        refuses("scene.yaml:2", "beyond"));
}

TEST_F(OutdoorScenes, ABakeIsOnlyACache)
{
    const std::string baked = "bake: fire.bake\n" + fire;
    cli::write_bake(load(baked + land), folder.path() / "fire.bake", 25);
    load(baked + land);
    EXPECT_THAT([&] { load(baked); }, refuses("scene.yaml:1", "fire.bake", "stale"));
    scene::SceneWorld stale(
        default_config(), folder.path() / "scene.yaml", [](const Warning&) {}, scene::Bake::ignore);
    cli::write_bake(stale, folder.path() / "fire.bake", 25);
    load(baked);
    EXPECT_THAT([&] { cli::write_bake(load(land), folder.path() / "none.bake", 0); },
                refuses("no `fields`"));
}

TEST_F(OutdoorScenes, TheMapShowsReliefFieldsAndEmitters)
{
    load(land + fire +
         "listener: {position: [90, 2, 50]}\n"
         "timeline: [{at: 1, op: paint, name: <fire>, center: [10, 50], radius: 5}]");
    const std::string svg = plan::draw_plan(
        *scene_world, {.area = plan::Area(plan::Point(0, 45), plan::Point(100, 55)), .seconds = 1});
    for (const char* wanted :
         {"terrain at y = 9 m", "a contour each 0.5 m", "&lt;fire&gt;, −", "data:image/png"}) {
        EXPECT_THAT(svg, ::testing::HasSubstr(wanted));
    }
    EXPECT_THAT(svg, ::testing::Not(::testing::HasSubstr("wall")));
}

} // namespace
} // namespace atrium::testing
