#include <random>

#include <atrium/mesh.hpp>

#include "support/errors.hpp"

namespace atrium::testing {
namespace {

/// The signed distance to a capsule round the origin, or with `flat_ends` to a cylinder.
float distance_to_round(const Vec3& point, float radius, const Vec3& half_axis, bool flat_ends)
{
    const float along = point.dot(half_axis.normalized());
    const float beside = (point - along * half_axis.normalized()).norm();
    const float beyond = std::abs(along) - half_axis.norm();
    return flat_ends ? std::max(beside - radius, beyond)
                     : std::hypot(beside, std::max(beyond, 0.0F)) - radius;
}

void expect_round(const Mesh& mesh, float radius, const Vec3& half_axis, bool flat_ends)
{
    EXPECT_TRUE(mesh.closed() && mesh.convex() && !mesh.faces_inward());
    const float rounding = 1e-5F * (radius + half_axis.norm());
    float off_at_corners = 0;
    float deepest = 0;
    const MeshPart& part = *mesh.parts().front();
    for (std::uint32_t i = 0; i < part.triangles.size(); ++i) {
        const auto [a, b, c] = part.corners(i);
        EXPECT_GT((b - a).cross(c - a).dot(a), 0) << "triangle " << i << " looks inward";
        off_at_corners =
            std::max(off_at_corners, std::abs(distance_to_round(a, radius, half_axis, flat_ends)));
        for (int u = 0; u <= 6; ++u) {
            for (int v = 0; u + v <= 6; ++v) {
                const Vec3 point = a + (b - a) * u / 6 + (c - a) * v / 6;
                deepest =
                    std::max(deepest, -distance_to_round(point, radius, half_axis, flat_ends));
            }
        }
    }
    EXPECT_LE(off_at_corners, rounding);
    EXPECT_LE(deepest, 0.03F * radius);
}

TEST(RoundMesh, IsConvexAndWithinThreePercentOfTheTrueSurface)
{
    std::mt19937 random(1);
    std::uniform_real_distribution<float> any(-1, 1);
    for (const float radius : {1e-3F, 0.3F, 500.0F}) {
        expect_round(sphere(radius), radius, Vec3::Zero(), false);
        for (const float length : {1e-3F, 0.1F, 1.0F, 200.0F}) {
            const Vec3 slanted = Vec3{any(random), any(random), any(random)}.normalized();
            for (const Vec3& way : {Vec3(1, 0, 0), Vec3(0, -1, 0), Vec3(0, 0, 1), slanted}) {
                const Vec3 half_axis = way * length * radius;
                SCOPED_TRACE(::testing::Message() << radius << " by " << half_axis.transpose());
                expect_round(capsule(radius, half_axis), radius, half_axis, false);
                expect_round(cylinder(radius, half_axis), radius, half_axis, true);
            }
        }
    }
}

TEST(RoundMesh, StaysConvexAsACapsuleShrinksToASphere)
{
    for (float length = 1e-3F; length > 1e-12F; length /= 2) {
        EXPECT_TRUE(capsule(1, Vec3(1, 2, 3) * length).convex()) << length;
    }
}

TEST(RoundMesh, RefusesASizeThatMakesNoSolid)
{
    for (const float radius : {0.0F, -1.0F, infinity, std::nanf("")}) {
        EXPECT_THAT([&] { return sphere(radius); }, refuses("radius"));
    }
    EXPECT_THAT([] { return capsule(1, {0, infinity, 0}); }, refuses("half_axis"));
    EXPECT_THAT([] { return cylinder(1, Vec3::Zero()); }, refuses("half_axis"));
}

} // namespace
} // namespace atrium::testing
