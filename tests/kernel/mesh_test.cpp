#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

/// Each triangle as a mesh of its own.
std::vector<Mesh> shattered(const Mesh& mesh)
{
    std::vector<Mesh> shards;
    const MeshPart& part = *mesh.parts().front();
    for (std::uint32_t triangle = 0; triangle < part.triangles.size(); ++triangle) {
        const auto corners = part.corners(triangle);
        shards.push_back({{corners.begin(), corners.end()}, {{0, 1, 2}}});
    }
    return shards;
}

TEST(Mesh, BeingClosedGoesByPositionAcrossParts)
{
    std::vector<Mesh> shards = shattered(cube({20000, 500, -30000}));
    EXPECT_TRUE(joined(shards).closed());
    EXPECT_FALSE(joined(shards).faces_inward());
    EXPECT_TRUE(joined(shattered(inside_out(cube({20000, 500, -30000})))).faces_inward());
    shards.pop_back();
    EXPECT_FALSE(joined(shards).closed());
    EXPECT_EQ(joined(shards).triangle_count(), 11U);
}

TEST(Mesh, ASheetWithTwoSidesDoesNotFaceInward)
{
    // Its sides are cut along different diagonals, and its corners have four decimals.
    for (int turn = 0; turn < 20; ++turn) {
        const Rotation rotation =
            rotation_from_degrees(Vec3(17, 29, 43) * static_cast<float>(turn));
        std::vector<Vec3> corners{{0, 0, 0}, {3, 0, 0}, {3, 2, 0}, {0, 2, 0}};
        for (Vec3& corner : corners) {
            corner = (rotation * corner * 1e4F).array().round() / 1e4F + 7;
        }
        const Mesh sheet(corners, {{0, 1, 2}, {0, 2, 3}, {3, 2, 1}, {3, 1, 0}});
        EXPECT_TRUE(sheet.closed());
        EXPECT_FALSE(sheet.faces_inward());
    }
    EXPECT_TRUE(inside_out(box({0, 0, 0}, {1000, 3, 1000})).faces_inward());
}

TEST(Mesh, EveryVertexIsCheckedButOnlyThoseInUseAreBounded)
{
    for (std::uint32_t odd = 1; odd < 10; ++odd) {
        std::vector<Vec3> vertices(10, Vec3::Zero());
        std::vector<Triangle> triangles(10);
        for (std::uint32_t i = 0; i < 10; ++i) {
            triangles[i] = {0, 0, i};
        }
        for (const float bad : {std::nanf(""), -infinity, 2e9F}) {
            vertices[odd][odd % 3] = bad;
            EXPECT_THAT([&] { Mesh(vertices, triangles); },
                        refuses("vertex " + std::to_string(odd), "finite"));
        }
        vertices[odd] = {1, -2, 3};
        EXPECT_EQ(Mesh(vertices, triangles).bounds().sizes(), Vec3(1, 2, 3));
        triangles[odd] = {0, 0, 0};
        EXPECT_EQ(Mesh(vertices, triangles).bounds().sizes(), Vec3::Zero());
    }
}

TEST(Mesh, BadDataIsNamed)
{
    EXPECT_THAT([] { Mesh({{0, 0, 0}}, {{0, 0, 3}}); }, refuses("triangle 0", "vertex 3"));
    EXPECT_THAT([] { Mesh({{0, infinity, 0}}, {}); }, refuses("vertex 0", "finite"));
    EXPECT_THAT([] { Mesh({{0, 0, 0}}, {{0, 0, 0}}, {0, 0}); }, refuses("materials"));
    EXPECT_THAT([] { static_cast<void>(box({1, 0, 0}, {0, 1, 1})); }, refuses("max"));
}

} // namespace
} // namespace atrium::testing
