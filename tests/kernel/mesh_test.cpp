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
    const Mesh shard({{0.1F, 0.2F, 0.3F}, {1.7F, 0.9F, 0.1F}, {0.3F, 2.1F, 1.3F}}, {{0, 1, 2}});
    EXPECT_TRUE(joined({shard, inside_out(shard)}).closed());
    EXPECT_FALSE(joined({shard, inside_out(shard)}).faces_inward());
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
