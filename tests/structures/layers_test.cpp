#include <atrium/material.hpp>
#include <atrium/occlusion_ray.hpp>

#include "on_each.hpp"
#include "shapes.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

class Layers : public OnEachStructure {
protected:
    /// Expects these ends of layers, and the same from the other end of the segment.
    void expect_ends(const Vec3& from, const Vec3& to, std::vector<float> wanted)
    {
        for (const bool reversed : {false, true}) {
            std::vector<float> ends;
            for (const Layer& layer :
                 occlusion.layers(reversed ? to : from, reversed ? from : to)) {
                ends.insert(ends.end(), {layer.enter, layer.exit});
            }
            EXPECT_THAT(ends, ::testing::Pointwise(::testing::FloatNear(1e-4F), wanted))
                << "reversed: " << reversed;
            std::ranges::reverse(wanted);
            std::ranges::transform(wanted, wanted.begin(),
                                   [&](float end) { return (to - from).norm() - end; });
        }
    }

    static Mesh slab(float from, float to) { return box({from, -2, -2}, {to, 2, 2}); }

    OcclusionRay occlusion = world.query<OcclusionRay>();
};
ON_EACH_STRUCTURE(Layers);

TEST_P(Layers, HaveMaterialAndThickness)
{
    world.define("foil", Material{.thickness = 0.03F});
    const ObjectId wall = place({.mesh = slab(5, 5.5F), .material = "wood"});
    place({.mesh = sheet_at(2), .material = "foil"});
    place({.mesh = slab(3, 4), .material = "air"});
    const auto layers = occlusion.layers({0, 0, 0}, {9, 0, 0});
    ASSERT_EQ(layers.size(), 2U);
    EXPECT_EQ(layers[0].thickness, 0.03F);
    EXPECT_EQ(layers[1].object, wall);
    EXPECT_EQ(layers[1].material, world.material_id("wood"));
    EXPECT_EQ(layers[1].thickness, 0.5F);
    EXPECT_EQ(occlusion.layers({.from = {3, 0, 0}, .to = {9, 0, 0}, .ignore = wall}).size(), 0U);
}

TEST_P(Layers, AreCutToTheSegment)
{
    place({.mesh = slab(0, 4)});
    expect_ends({1, 0, 0}, {6, 0, 0}, {0, 3});
    expect_ends({1, 0, 0}, {3, 0, 0}, {0, 2});
    expect_ends({4, 0, 0}, {6, 0, 0}, {});
    expect_ends({1, 0, 0}, {1, 0, 0}, {});
}

TEST_P(Layers, EdgesAndCornersAreCrossedOnce)
{
    place({.mesh = box({0, 0, 0}, {2, 2, 2})});
    expect_ends({-1, 1, 1}, {5, 1, 1}, {1, 3});
    expect_ends({-1, -1, -1}, {4, 4, 4}, {std::sqrt(3.0F), std::sqrt(27.0F)});
    expect_ends({-1, 1, 1}, {1, 3, 1}, {});
    expect_ends({-1, 1, 1}, {1, -1, 1}, {});
}

TEST_P(Layers, AFloorIsPassedOverButASeamIsNot)
{
    place({.mesh = box({0, -1, 0}, {4, 0, 4})});
    expect_ends({-1, 0, 1}, {5, 0, 1}, {});
    place({.mesh = box({0, -1, 0}, {4, 0, 4}),
           .position = {4, 0, 0},
           .rotation = rotation_from_degrees({0, 180, 0})});
    expect_ends({-1, -0.5F, 0}, {5, -0.5F, 0}, {1, 5});
}

TEST_P(Layers, RockLiesAroundAnInwardMeshWithinItsBounds)
{
    place({.mesh = joined({inside_out(slab(0, 2)), inside_out(slab(3, 5))})});
    expect_ends({1, 0, 0}, {4, 0, 0}, {1, 2});
    expect_ends({2.2F, 0, 0}, {2.8F, 0, 0}, {0, 0.6F});
    expect_ends({2.5F, -9, 0}, {2.5F, 9, 0}, {7, 11});
    expect_ends({4, 0, 0}, {9, 0, 0}, {1, 1});
}

TEST_P(Layers, SolidsOfOneMeshThatTouchOrOverlapAreOneLayer)
{
    place({.mesh = joined({slab(1, 2), slab(2, 3), slab(2.5F, 4)})});
    expect_ends({0, 0.3F, 0.1F}, {9, 0.3F, 0.1F}, {1, 4});
}

TEST_P(Layers, AChangeOfMaterialStartsANewLayer)
{
    const MeshPart lining = part_of(slab(2, 3));
    const std::vector brick(12, world.material_id("brick"));
    place({.mesh = joined({slab(1, 2), Mesh(lining.vertices, lining.triangles, brick)})});
    expect_ends({0, 0.3F, 0.1F}, {9, 0.3F, 0.1F}, {1, 2, 2, 3});
    EXPECT_EQ(occlusion.layers({0, 0, 0}, {9, 0, 0})[1].material, brick[0]);
}

TEST_P(Layers, FacesOfAnOpenMeshPairUpOrAreSheets)
{
    const ObjectId id =
        place({.mesh = joined({sheet_at(1), sheet_at(3), inside_out(sheet_at(4))})});
    expect_ends({0, 0, 0}, {9, 0, 0}, {1, 1, 3, 4});
    expect_ends({0, 0, 0}, {3.5F, 0, 0}, {1, 1, 3, 3.5F});
    world.remove(id);
    place({.mesh = joined({sheet_at(1), inside_out(sheet_at(1))})});
    place({.mesh = slab(3, 4), .solid = false});
    expect_ends({0, 0, 0}, {9, 0, 0}, {1, 1, 3, 3, 4, 4});
}

TEST_P(Layers, EveryWayOutOfABallThroughAVertexIsOneLayer)
{
    Dice dice(3);
    const Mesh ball = lumpy_ball(dice, 8);
    place({.mesh = ball});
    for (const Vec3& vertex : ball.parts()[0]->vertices) {
        expect_ends({0, 0, 0}, 2 * vertex, {0, vertex.norm()});
    }
}

TEST_P(Layers, RoundingInPlacingAFloorBuriesNothingThatStandsOnIt)
{
    for (int step = 1; step <= 50; ++step) {
        const auto size = static_cast<float>(step);
        const auto top = static_cast<float>(0.1 * step + 0.3 * step);
        const ObjectSettings placing{.position = {0, static_cast<float>(0.1 * step), 0},
                                     .scale = {size, size, 1}};
        const Mesh floor = box({0, 0, -1}, {1, 0.3F, 1});
        const Mesh sheet({{0, 0.3F, -1}, {0, 0.3F, 1}, {2, 0.3F, 0}}, {{0, 1, 2}});
        for (const Mesh& mesh : {floor, sheet, inside_out(box({-1, 0.3F, -1}, {2, 9, 1}))}) {
            SCOPED_TRACE(step);
            const ObjectId id =
                place({.mesh = mesh, .position = placing.position, .scale = placing.scale});
            expect_ends({-0.5F, top, 0}, {size + 0.5F, top, 0}, {});
            expect_ends({0.5F, top, 0}, {size, top + 0.1F, 0.3F}, {});
            world.remove(id);
        }
    }
}

} // namespace
} // namespace atrium::testing
