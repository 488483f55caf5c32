#include <pugixml.hpp>

#include <cli/map.hpp>

#include "staged.hpp"

namespace atrium::testing {
namespace {

using plan::Fill;

class Plan : public Staged {
public:
    void survey(const std::optional<Vec3>& viewpoint = {})
    {
        plan::Site site(stage->world(), {{-2, -2}, 0.1F, 140, 80}, [](double) {});
        result = site.survey(viewpoint, [](double) {});
    }

    [[nodiscard]] const plan::Cell& at(float x, float z) const
    {
        return result.cells.at(result.grid.index(plan::Point(x, z)));
    }

    plan::Survey result;
};

TEST_F(Plan, ShowsOneStoreyAndNoRoof)
{
    load("objects:\n" + storey(0, 3) + storey(3, 7));
    survey();
    EXPECT_EQ(at(3.1F, 2).fill, Fill::wall);
    EXPECT_EQ(at(7.1F, 2).fill, Fill::floor);
    EXPECT_EQ(at(-1, 2).fill, Fill::nothing);
    EXPECT_NE(at(1, 2).region, at(5, 2).region);
    EXPECT_EQ(at(5, 2).region, at(9, 2).region);

    survey(Vec3(1, 4.5F, 1));
    EXPECT_EQ(at(3.1F, 2).fill, Fill::floor);
    EXPECT_EQ(at(7.1F, 2).fill, Fill::wall);
    EXPECT_NEAR(at(1, 2).floor, 3, 1e-3);
}

TEST_F(Plan, ShowsFloorsAtEveryHeightOfALevel)
{
    World& world = load("").world();
    const auto add_cave = [&](const Vec3& min, const Vec3& max) {
        MeshPart cave = *box(min, max).parts()[0];
        for (Triangle& triangle : cave.triangles) {
            std::swap(triangle[1], triangle[2]);
        }
        return Mesh(cave.vertices, cave.triangles);
    };
    world.add({.mesh = Mesh::join(
                   std::array{add_cave({0, -9, 0}, {4, -6, 4}), add_cave({6, 5, 0}, {10, 8, 4})})});
    world.build();
    survey();
    EXPECT_EQ(at(2, 2).fill, Fill::floor);
    EXPECT_NEAR(at(2, 2).floor, -9, 1e-3);
    EXPECT_EQ(at(8, 2).fill, Fill::floor);
    EXPECT_NEAR(at(8, 2).floor, 5, 1e-3);
    EXPECT_EQ(at(5, 2).fill, Fill::nothing);
}

TEST_F(Plan, TheTopOfAWallIsNoFloor)
{
    load(R"(objects:
  - {name: ground, box: {min: [0, -1, 0], max: [10, 0, 4]}}
  - {name: wall, box: {min: [5, 0, 0], max: [5.4, 3, 4]}}
  - {name: crate, box: {min: [1, 0, 1], max: [2, 1, 2]}, role: prop})");
    survey();
    EXPECT_EQ(at(5.2F, 2).fill, Fill::wall);
    EXPECT_EQ(at(1.5F, 1.5F).fill, Fill::floor);
    EXPECT_TRUE(at(1.5F, 1.5F).under_prop);
    EXPECT_FALSE(at(3, 3).under_prop);
}

TEST_F(Plan, NamesStayText)
{
    load(R"(sources: [{name: "Tür <b>&\"\x01", sound: scene.yaml, position: [0, 0, 0]}])");
    const plan::Area strip(plan::Point(-20, -1), plan::Point(20, 1));
    cli::write_map(*stage, folder.path() / "plan.svg", {.title = "a\xFF", .area = strip});
    pugi::xml_document svg;
    ASSERT_TRUE(svg.load_file((folder.path() / "plan.svg").c_str()));
    EXPECT_TRUE(svg.select_node(R"(//text[. = 'Tür <b>&" '])"));

    cli::write_map(*stage, folder.path() / "plan.PNG", {.title = "a\xFF", .area = strip});
    EXPECT_THAT(content_of(folder.path() / "plan.PNG"), ::testing::StartsWith("\x89PNG"));
}

} // namespace
} // namespace atrium::testing
