#include <pugixml.hpp>

#include <plan/loudness.hpp>
#include <plan/plan.hpp>

#include "scene_fixture.hpp"

namespace atrium::testing {
namespace {

/// A screen across x = 0 that ends at z = 0.
const char* const yard = R"(
objects:
  - {name: ground, box: {min: [-8, -1, -4], max: [8, 0, 4]}}
  - {name: screen, box: {min: [0, 0, 0], max: [0.1, 12, 20]}}
)";

class PlanSound : public SceneFixture {
public:
    static std::string source(const std::string& name, const std::string& keys)
    {
        return "  - {name: " + name + ", sound: scene.yaml, " + keys + "}\n";
    }

    /// Of a thin strip, which is quick.
    void draw(const std::string& scene, plan::PlanOptions options = {})
    {
        options.area = plan::Area(plan::Point(-40, -2), plan::Point(40, 2));
        ASSERT_TRUE(svg.load_string(plan::draw_plan(load(scene), options).c_str()));
    }

    [[nodiscard]] bool says(const std::string& text) const
    {
        return !svg.select_nodes(("//text[. = '" + text + "']").c_str()).empty();
    }

    pugi::xml_document svg;
};

TEST_F(PlanSound, TellsPathsApartAndFollowsTheTimeline)
{
    const std::string scene = yard + ("sources:\n" + source("radio", "position: [3, 1.5, 1]")) +
                              "listener: {position: [-3, 1.5, 1]}\n"
                              "timeline: [{at: 2, op: remove, name: screen},"
                              "           {at: 4, op: remove, source: radio}]";
    draw(scene);
    EXPECT_TRUE(says("sound, round edges"));
    EXPECT_FALSE(says("sound, direct"));
    draw(scene, {.seconds = 3});
    EXPECT_FALSE(says("sound, round edges"));
    EXPECT_TRUE(says("sound, direct"));
    draw(scene, {.paths_of = std::vector<std::string>()});
    EXPECT_FALSE(says("sound, round edges"));

    EXPECT_THAT([&] { draw(scene, {.loudness_of = "raido"}); }, refuses("raido", "\"radio\""));
    EXPECT_THAT([&] { draw(scene, {.seconds = 5, .loudness_of = "radio"}); }, refuses("removed"));
}

TEST_F(PlanSound, LabelsAPathThroughAWallWithItsLoss)
{
    draw("materials: {concrete: {loss_db: [20, 30, 40], thickness: 0.2}}\nobjects:\n" +
         storey(0, 5) + "sources:\n" + source("radio", "position: [8, 1.5, 1]") +
         "listener: {position: [2, 1.5, 1]}");
    EXPECT_TRUE(says("sound, through matter"));
    EXPECT_TRUE(says("−30 dB"));
}

TEST_F(PlanSound, DrawsOnlyTheLoudestOfACrowd)
{
    std::string scene = "listener: {position: [0, 0, 0]}\nsources:\n";
    for (int i = 1; i <= 45; ++i) {
        scene += source("s" + std::to_string(i), "position: [" + std::to_string(i) + ", 0, 1]");
    }
    draw(scene);
    EXPECT_TRUE(says("for the loudest 12 of 45"));
    EXPECT_TRUE(says("s12"));
    EXPECT_FALSE(says("s13"));
}

TEST_F(PlanSound, LoudnessIsWhatAListenerThereWouldHear)
{
    load(yard + ("sources:\n" + source("radio", "position: [-3, 1.6, 0], gain_db: 6, facing: "
                                                "[1, 0, 0], cone: {inner_angle: 180, "
                                                "outer_angle: 270, outer_loss_db: 20}")));
    const SourceSettings& radio = scene_world->content().sources[0].settings;
    World& world = scene_world->world();
    auto acoustics = world.query<Acoustics>();
    const plan::FloorPlan floor_plan =
        plan::PlanBuilder(world, {{-8, -2.5F}, 0.05F, 280, 120}, [](double) {
        }).build_plan({}, [](double) {});
    const std::vector<float> levels =
        plan::loudness(acoustics, radio, floor_plan, {}, [](double) {});
    const auto level_at = [&](float x, float z) { return levels[floor_plan.grid.index({x, z})]; };

    EXPECT_NEAR(level_at(-1, -1), 6 - 20 * std::log10(std::sqrt(5.0)), 0.5);
    EXPECT_NEAR(level_at(-7, 0), 6 - 12 - 20, 0.5) << "4 m behind it";
    EXPECT_TRUE(std::isnan(level_at(0.05F, 2))) << "in the screen";
    for (const Vec3& ear : {Vec3(-0.2F, 1.6F, 2), Vec3(0.4F, 1.6F, 2), Vec3(3, 1.6F, 1),
                            Vec3(4, 1.6F, 3), Vec3(3, 1.6F, -1.5F)}) {
        EXPECT_NEAR(level_at(ear.x(), ear.z()),
                    plan::level_db(radio, ear, acoustics.propagate({radio.position}, {ear})), 1.5)
            << ear.transpose();
    }
}

} // namespace
} // namespace atrium::testing
