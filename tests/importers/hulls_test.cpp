#include <random>

#include <atrium/hulls.hpp>

#include "support/errors.hpp"
#include "support/worlds.hpp"

namespace atrium::testing {
namespace {

class ConvexHull : public ::testing::Test {
public:
    /// How far the farthest point lies in front of a face.
    static double overhang(const Mesh& hull, const std::vector<Vec3>& points)
    {
        double farthest = 0;
        const MeshPart& part = *hull.parts().front();
        for (std::uint32_t i = 0; i < part.triangles.size(); ++i) {
            const auto [a, b, c] = part.corners(i);
            const Eigen::Vector3d corner = a.cast<double>();
            const Eigen::Vector3d normal =
                (b.cast<double>() - corner).cross(c.cast<double>() - corner).normalized();
            for (const Vec3& point : points) {
                farthest = std::max(farthest, normal.dot(point.cast<double>() - corner));
            }
        }
        return farthest;
    }

    Vec3 anywhere() { return {normal(random), normal(random), normal(random)}; }

    auto making(const std::vector<Vec3>& points)
    {
        return [this, points] { return hulls.of(points); };
    }

    World world;
    const Hulls& hulls = world.service<Hulls>();
    std::mt19937 random{1};
    std::normal_distribution<float> normal;
};

TEST_F(ConvexHull, HoldsEveryPointAndHasSomeOfThemAsCorners)
{
    for (int trial = 0; trial < 120; ++trial) {
        // Points on a grid lie in common planes and lines, and turning them leaves them nearly so.
        const Rotation turn = rotation_from_degrees(anywhere() * (trial % 3 == 0 ? 0 : 90));
        const Vec3 site = Vec3(3000, 20, -500) * (trial % 5 == 0 ? 1 : 0);
        const Vec3 stretch(1, trial % 7 == 0 ? 0.01F : 1, trial % 4 == 0 ? 30 : 1);
        std::vector<Vec3> points(20 + 3 * trial);
        for (Vec3& point : points) {
            point = anywhere();
            if (trial % 2 == 0) {
                point = (2 * point).array().round().min(2).max(-2);
            }
            point = site + turn * point.cwiseProduct(stretch);
        }
        const Mesh hull = hulls.of(points);
        EXPECT_TRUE(hull.convex()) << trial;
        EXPECT_LT(overhang(hull, points), 1e-6) << trial;
        for (const Vec3& corner : hull.parts().front()->vertices) {
            EXPECT_NE(std::ranges::find(points, corner), points.end()) << trial;
        }
    }
}

TEST_F(ConvexHull, OfAMeshSpansItsParts)
{
    const Mesh hull = hulls.of(joined({cube({0, 0, 0}), cube({2, 0, 0}), cube({4, 0, 0})}));
    EXPECT_EQ(hull.triangle_count(), 12);
    EXPECT_TRUE(hull.bounds().isApprox(Box(Vec3(-0.5, -0.5, -0.5), Vec3(4.5, 0.5, 0.5))));
    EXPECT_EQ(hulls.of(cylinder(1, {0, 2, 0})).triangle_count(), 2 * 40 - 4);
}

TEST_F(ConvexHull, WithTooManyCornersKeepsThoseThatStandOutFarthest)
{
    std::vector<Vec3> points(5000);
    std::ranges::generate(points, [&] { return anywhere().normalized(); });
    const Mesh hull = hulls.of(points);
    EXPECT_EQ(hull.triangle_count(), max_convex_triangles);
    EXPECT_TRUE(hull.convex());
    EXPECT_LT(overhang(hull, points), 0.01);
}

TEST_F(ConvexHull, RefusesPointsThatEncloseNothing)
{
    EXPECT_THAT(making({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}), refuses("at least 4", "3"));
    EXPECT_THAT([&] { return hulls.of(Mesh()); }, refuses("at least 4"));
    EXPECT_THAT(making({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, infinity}}), refuses("finite"));
    const Rotation turn = rotation_from_degrees({10, 20, 30});
    for (const Vec3& extent : {Vec3(0, 0, 0), Vec3(1, 0, 0), Vec3(1, 1, 0), Vec3(1, 1, 1e-7F)}) {
        for (const Vec3& site : {Vec3(0, 0, 0), Vec3(900, 900, 900)}) {
            std::vector<Vec3> points(30);
            std::ranges::generate(
                points, [&] { return Vec3(site + turn * anywhere().cwiseProduct(extent)); });
            EXPECT_THAT(making(points), refuses("one plane"));
        }
    }
}

} // namespace
} // namespace atrium::testing
