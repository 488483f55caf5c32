#include <pugixml.hpp>

#include <commands/configure.hpp>
#include <commands/map.hpp>
#include <plan/openings.hpp>
#include <plan/room_colours.hpp>

#include "scene_fixture.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

using plan::Fill;
using plan::Opening;
using ::testing::FloatNear;
using ::testing::IsEmpty;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;

/// Four rooms in a row, with a doorway, a shut door and a glazed hatch between them and an open
/// window at the end. Stairs would lead from the first into the loft above them all.
const char* const terrace = R"(objects:
  - {name: floor, box: {min: [-1.2, -0.2, -0.2], max: [11.2, 0, 4.2]}}
  - {name: north, box: {min: [-1.2, 0, -0.2], max: [11.2, 6, 0]}}
  - {name: south, box: {min: [-1.2, 0, 4], max: [11.2, 6, 4.2]}}
  - {name: west, box: {min: [-1.2, 0, 0], max: [-1, 6, 4]}}
  - {name: roof, box: {min: [-1.2, 6, -0.2], max: [11.2, 6.2, 4.2]}}
  - {name: a1, box: {min: [2, 0, 0], max: [2.2, 2.8, 2.5]}}
  - {name: a2, box: {min: [2, 0, 3.5], max: [2.2, 2.8, 4]}}
  - {name: a3, box: {min: [2, 2, 2.5], max: [2.2, 2.8, 3.5]}}
  - {name: b1, box: {min: [5, 0, 0], max: [5.2, 2.8, 1.5]}}
  - {name: b2, box: {min: [5, 0, 2.5], max: [5.2, 2.8, 4]}}
  - {name: b3, box: {min: [5, 2, 1.5], max: [5.2, 2.8, 2.5]}}
  - {name: leaf, box: {min: [5.08, 0, 1.5], max: [5.12, 2, 2.5]}, material: wood}
  - {name: c1, box: {min: [8, 0, 0], max: [8.2, 2.8, 1.5]}}
  - {name: c2, box: {min: [8, 0, 2.5], max: [8.2, 2.8, 4]}}
  - {name: c3, box: {min: [8, 2, 1.5], max: [8.2, 2.8, 2.5]}}
  - {name: c4, box: {min: [8, 0, 1.5], max: [8.2, 1, 2.5]}}
  - {name: pane, box: {min: [8.09, 1, 1.5], max: [8.11, 2, 2.5]}, material: glass}
  - {name: d1, box: {min: [11, 0, 0], max: [11.2, 6, 1.5]}}
  - {name: d2, box: {min: [11, 0, 2.5], max: [11.2, 6, 4]}}
  - {name: d3, box: {min: [11, 2, 1.5], max: [11.2, 6, 2.5]}}
  - {name: d4, box: {min: [11, 0, 1.5], max: [11.2, 1, 2.5]}}
  - {name: e1, box: {min: [0.6, 2.8, 0], max: [11, 3, 4]}}
  - {name: e2, box: {min: [-1, 2.8, 0], max: [-0.6, 3, 4]}}
  - {name: e3, box: {min: [-0.6, 2.8, 0], max: [0.6, 3, 0.4]}}
  - {name: e4, box: {min: [-0.6, 2.8, 1.6], max: [0.6, 3, 4]}}
)";

Value rooms_from(const std::string& structure)
{
    return cli::configure({.bindings = {"RegionLookup=" + structure}});
}

class Plan : public SceneFixture {
public:
    void build_plan(const std::optional<Vec3>& viewpoint = {})
    {
        plan::PlanBuilder site(scene_world->world(), {{-2, -2}, 0.1F, 140, 80}, [](double) {});
        storeys = site.storeys();
        result = site.build_plan(viewpoint, [](double) {});
    }

    [[nodiscard]] const plan::Cell& at(float x, float z) const
    {
        return result.cells.at(result.grid.index(plan::Point(x, z)));
    }

    /// The middle of each opening of that kind, to the nearest metre.
    std::vector<std::pair<long, long>> openings(Opening::Kind kind)
    {
        std::vector<std::pair<long, long>> middles;
        for (const Opening& opening : plan::find_openings(scene_world->world(), result)) {
            plan::Area area;
            for (const plan::Point& point : opening.outline) {
                area.extend(point);
            }
            if (opening.kind == kind) {
                middles.emplace_back(std::lround(area.center().x()),
                                     std::lround(area.center().y()));
            }
        }
        return middles;
    }

    std::vector<float> storeys;
    plan::FloorPlan result;
};

TEST_F(Plan, ShowsOneStoreyAndNoRoof)
{
    load("objects:\n" + storey(0, 3) + storey(3, 7));
    build_plan();
    EXPECT_EQ(at(3.1F, 2).fill, Fill::wall);
    EXPECT_EQ(at(7.1F, 2).fill, Fill::floor);
    EXPECT_EQ(at(-1, 2).fill, Fill::nothing);
    EXPECT_NE(at(1, 2).region, at(5, 2).region);
    EXPECT_EQ(at(5, 2).region, at(9, 2).region);

    build_plan(Vec3(1, 4.5F, 1));
    EXPECT_EQ(at(3.1F, 2).fill, Fill::floor);
    EXPECT_EQ(at(7.1F, 2).fill, Fill::wall);
    EXPECT_NEAR(at(1, 2).floor, 3, 1e-3);
    EXPECT_THAT(storeys, ::testing::ElementsAre(FloatNear(0, 1e-3), FloatNear(3, 1e-3)));
}

TEST_F(Plan, MarksEachOpeningOnceAndNoPlainWall)
{
    load(terrace);
    build_plan();
    EXPECT_THAT(openings(Opening::Kind::doorway), UnorderedElementsAre(Pair(2, 3)));
    EXPECT_THAT(openings(Opening::Kind::shut_door), UnorderedElementsAre(Pair(5, 2)));
    EXPECT_THAT(openings(Opening::Kind::shut_window), UnorderedElementsAre(Pair(8, 2)));
    EXPECT_THAT(openings(Opening::Kind::open_window), UnorderedElementsAre(Pair(11, 2)));
    EXPECT_THAT(openings(Opening::Kind::stairwell), UnorderedElementsAre(Pair(0, 1)));

    build_plan(Vec3(5, 4.5F, 2));
    EXPECT_THAT(openings(Opening::Kind::stairwell), UnorderedElementsAre(Pair(0, 1)));
    EXPECT_EQ(plan::find_openings(scene_world->world(), result).size(), 1U);
}

TEST_F(Plan, ANicheInAThickWallIsNoDoor)
{
    load("objects:\n" + storey(0, 5) + R"(
  - {name: a, box: {min: [4.6, 0, 0], max: [5, 2.8, 1.5]}}
  - {name: b, box: {min: [4.6, 0, 2.5], max: [5, 2.8, 4]}})");
    build_plan();
    EXPECT_THAT(plan::find_openings(scene_world->world(), result), IsEmpty());
}

TEST_F(Plan, FindsADoorInADeepRevealOfItsOwnMaterial)
{
    load("objects:\n" + storey(0, 0.1) + R"(
  - {name: a, box: {min: [5, 0, 0], max: [7, 2.8, 1.5]}, material: wood}
  - {name: b, box: {min: [5, 0, 2.5], max: [7, 2.8, 4]}, material: wood}
  - {name: leaf, box: {min: [5, 0, 1.5], max: [5.18, 2.8, 2.5]}, material: wood})");
    build_plan();
    EXPECT_THAT(openings(Opening::Kind::shut_door), UnorderedElementsAre(Pair(5, 2)));
}

TEST_F(Plan, AStoreyShowsNothingOfABayAboveIt)
{
    load("objects:\n" + storey(0, 3) + storey(3, 7) + R"(
  - {name: buttress, box: {min: [10.2, 0, 1], max: [11.2, 4, 3]}}
  - {name: canopy, box: {min: [10.2, 5.8, 1], max: [11.2, 6, 3]}})");
    build_plan();
    EXPECT_EQ(at(10.7F, 2).fill, Fill::wall);
    build_plan(Vec3(1, 4.5F, 1));
    EXPECT_EQ(at(10.7F, 2).fill, Fill::floor);
}

TEST_F(Plan, ShowsThePlanOfAQuadtree)
{
    scene::SceneWorld& flat = load(terrace, rooms_from("quadtree"));
    build_plan(Vec3(5, 4.5F, 2));
    EXPECT_EQ(storeys.size(), 1U);
    EXPECT_EQ(at(2.1F, 1).fill, Fill::wall);
    EXPECT_NE(at(1, 2).region, at(3, 2).region);
    EXPECT_THAT(openings(Opening::Kind::doorway), UnorderedElementsAre(Pair(2, 3), Pair(11, 2)));
    EXPECT_THAT(openings(Opening::Kind::shut_door), UnorderedElementsAre(Pair(5, 2)));
    EXPECT_THAT(openings(Opening::Kind::stairwell), IsEmpty());
    EXPECT_THAT([&] { return plan::draw_plan(flat, {.height = 4}); }, refuses("plan_height"));
}

TEST_F(Plan, NeighboursDifferInColourAmongManyRooms)
{
    // Eight by seven, with nothing but walls.
    constexpr float pitch = 3;
    World& world = load("", rooms_from("quadtree")).world();
    for (int line = 0; line <= 8; ++line) {
        const float place = pitch * static_cast<float>(line);
        world.add({.mesh = box({place, 0, 0}, {place + 0.2F, 3, 21.2F})});
        if (line <= 7) {
            world.add({.mesh = box({0, 0, place}, {24.2F, 3, place + 0.2F})});
        }
    }
    world.build();
    result = plan::PlanBuilder(world, {{-1, -1}, 0.1F, 260, 230}, [](double) {
             }).build_plan({}, [](double) {});
    ASSERT_EQ(result.regions.size(), 1U + 56);
    plan::RoomColours colours(world);
    colours.add(result);
    for (int room = 0; room < 56; ++room) {
        const Eigen::Array2i place(room % 8, room / 8);
        const plan::Point middle = pitch * (place.cast<float>() + 0.5F);
        const auto unlike = [&](float x, float z) {
            return (colours.of(at(middle.x(), middle.y()).region) - colours.of(at(x, z).region))
                       .matrix()
                       .norm() > 40;
        };
        EXPECT_TRUE(place.x() == 0 || unlike(middle.x() - pitch, middle.y())) << room;
        EXPECT_TRUE(place.y() == 0 || unlike(middle.x(), middle.y() - pitch)) << room;
    }
}

TEST_F(Plan, DrawsAllStoreysWithEachSourceOnItsOwn)
{
    scene::SceneWorld& house =
        load("sources: [{name: radio, sound: scene.yaml, position: [1, 4, 2]}]\n"
             "objects:\n" +
             storey(0, 3) + storey(3, 7));
    const plan::Area strip(plan::Point(-1, 1), plan::Point(11, 3));
    pugi::xml_document svg;
    ASSERT_TRUE(svg.load_string(
        plan::draw_plan(house, {.storey = plan::all_storeys, .area = strip}).c_str()));
    EXPECT_EQ(svg.select_nodes("/svg/g").size(), 2U);
    EXPECT_TRUE(svg.select_node("/svg/g[1][text = 'source above or below']"));
    EXPECT_FALSE(svg.select_node("/svg/g[2][text = 'source above or below']"));
    EXPECT_TRUE(svg.select_node("/svg/g[2][text = 'storey 2 of 2, floor at y = 3.0 m']"));
    EXPECT_THAT([&] { return plan::draw_plan(house, {.storey = 3, .area = strip}); },
                refuses("has 2"));
}

TEST_F(Plan, ShowsFloorsAtEveryHeightOfALevel)
{
    World& world = load("").world();
    const auto add_cave = [&](const Vec3& min, const Vec3& max) {
        MeshPart cave = part_of(box(min, max));
        for (Triangle& triangle : cave.triangles) {
            std::swap(triangle[1], triangle[2]);
        }
        return Mesh(cave.vertices, cave.triangles);
    };
    world.add({.mesh = Mesh::join(
                   std::array{add_cave({0, -9, 0}, {4, -6, 4}), add_cave({6, 5, 0}, {10, 8, 4})})});
    world.build();
    build_plan();
    EXPECT_EQ(at(2, 2).fill, Fill::floor);
    EXPECT_NEAR(at(2, 2).floor, -9, 1e-3);
    EXPECT_EQ(at(8, 2).fill, Fill::floor);
    EXPECT_NEAR(at(8, 2).floor, 5, 1e-3);
    EXPECT_EQ(at(5, 2).fill, Fill::nothing);
    EXPECT_EQ(storeys.size(), 1U);
}

TEST_F(Plan, TheTopOfAWallIsNoFloor)
{
    load(R"(objects:
  - {name: ground, box: {min: [0, -1, 0], max: [10, 0, 4]}}
  - {name: wall, box: {min: [5, 0, 0], max: [5.4, 3, 4]}}
  - {name: crate, box: {min: [1, 0, 1], max: [2, 1, 2]}, role: prop})");
    build_plan();
    EXPECT_EQ(at(5.2F, 2).fill, Fill::wall);
    EXPECT_EQ(at(1.5F, 1.5F).fill, Fill::floor);
    EXPECT_TRUE(at(1.5F, 1.5F).under_prop);
    EXPECT_FALSE(at(3, 3).under_prop);
}

TEST_F(Plan, CropsGroundThatSharesAMeshWithAWall)
{
    std::string town = "v -900 0 -900\nv -900 0 900\nv 900 0 0\nf 1 2 3\nv 0 0 0\nv 8 0 8\n";
    for (int i = 1; i <= 20; ++i) {
        town += "v 8 " + std::to_string(i) + " 8\nf 4 5 -1\n";
    }
    std::ignore = folder.write("town.obj", town);
    load("objects: [{name: town, mesh: town.obj}]");
    cli::write_map(*scene_world, folder.path() / "plan.svg", {});
    pugi::xml_document svg;
    ASSERT_TRUE(svg.load_file((folder.path() / "plan.svg").c_str()));
    EXPECT_TRUE(svg.select_node("//text[. = '1 m']"));
}

TEST_F(Plan, TheScaleBarOfANarrowPlanHasItsLineToItself)
{
    load("objects: [{name: wall, box: {min: [0, 0, 0], max: [1, 3, 4]}}]");
    const plan::Area strip(plan::Point(-4, -20), plan::Point(4, 20));
    cli::write_map(*scene_world, folder.path() / "plan.svg", {.area = strip});
    pugi::xml_document svg;
    ASSERT_TRUE(svg.load_file((folder.path() / "plan.svg").c_str()));
    const auto y_of = [&](const char* path) {
        return svg.select_node(path).node().attribute("y").as_float();
    };
    ASSERT_GT(y_of("//text[. = '5 m']"), 0);
    EXPECT_GT(y_of("//text[starts-with(., 'metres')]"), y_of("//text[. = '5 m']") + 11);
}

TEST_F(Plan, NamesStayText)
{
    load(R"(sources: [{name: "Tür <b>&\"\x01", sound: scene.yaml, position: [0, 0, 0]}])");
    const plan::Area strip(plan::Point(-20, -1), plan::Point(20, 1));
    cli::write_map(*scene_world, folder.path() / "plan.svg", {.title = "a\xFF", .area = strip});
    pugi::xml_document svg;
    ASSERT_TRUE(svg.load_file((folder.path() / "plan.svg").c_str()));
    EXPECT_TRUE(svg.select_node(R"(//text[. = 'Tür <b>&" '])"));

    cli::write_map(*scene_world, folder.path() / "plan.PNG", {.title = "a\xFF", .area = strip});
    EXPECT_THAT(content_of(folder.path() / "plan.PNG"), ::testing::StartsWith("\x89PNG"));
}

} // namespace
} // namespace atrium::testing
