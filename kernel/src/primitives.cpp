// The meshes of simple solids. The round ones are surfaces of revolution, whose vertices lie on the
// true surface.

#include <atrium/mesh.hpp>

#include <cmath>
#include <numbers>

#include <atrium/detail/platform.hpp>
#include <atrium/detail/require.hpp>
#include <atrium/error.hpp>

namespace atrium {
namespace {

/// The steps in a quarter turn. With 5, the middle of a sphere's face is 2.4% of the radius inside
/// the true surface, and with 4 it would be 3.8%.
constexpr int quarter_turn = 5;

/// The sine of so many steps. It is exact at each quarter turn, and symmetric about it.
double sine_of(int steps)
{
    const int within = (steps + 4 * quarter_turn) % (2 * quarter_turn);
    const double size = std::sin(std::min(within, 2 * quarter_turn - within) * std::numbers::pi /
                                 (2 * quarter_turn));
    return (steps + 4 * quarter_turn) % (4 * quarter_turn) < 2 * quarter_turn ? size : -size;
}

double cosine_of(int steps)
{
    return sine_of(steps + quarter_turn);
}

/// A point of the outline that is revolved.
struct Ring {
    double height;
    double radius;
};

/// Revolves an outline round an axis. The outline runs upward, and starts and ends on the axis.
Mesh revolved(const std::vector<Ring>& outline, const Vec3& axis)
{
    constexpr std::uint32_t sides = 4 * quarter_turn;
    const Eigen::Vector3d up =
        axis.isZero(0) ? Eigen::Vector3d::UnitY() : axis.cast<double>().normalized();
    const Eigen::Vector3d across = up.unitOrthogonal();
    const Eigen::Vector3d along = up.cross(across);
    std::vector<Vec3> vertices;
    for (const auto& [height, radius] : outline) {
        for (int step = 0; step < (radius == 0 ? 1 : 4 * quarter_turn); ++step) {
            vertices.emplace_back(
                (height * up + radius * (cosine_of(step) * across + sine_of(step) * along))
                    .cast<float>());
        }
    }
    const auto top = static_cast<std::uint32_t>(vertices.size() - 1);
    std::vector<Triangle> triangles;
    for (std::uint32_t side = 0; side < sides; ++side) {
        const std::uint32_t next = (side + 1) % sides;
        triangles.push_back({0, 1 + next, 1 + side});
        for (std::uint32_t ring = 1; ring + sides < top; ring += sides) {
            triangles.push_back({ring + side, ring + next, ring + sides + next});
            triangles.push_back({ring + side, ring + sides + next, ring + sides + side});
        }
        triangles.push_back({top, top - sides + side, top - sides + next});
    }
    return {std::move(vertices), std::move(triangles)};
}

void check_size(float radius, const Vec3& half_axis)
{
    if (!(radius > 0 && radius <= max_coordinate)) {
        throw Error("radius must be above 0, and at most 1e9");
    }
    if (!is_in_range(half_axis)) {
        throw Error("half_axis must be finite, and at most 1e9 along each axis");
    }
}

} // namespace

Mesh box(const Vec3& min, const Vec3& max)
{
    const platform::MaskedFloatTraps masked;
    if ((max.array() < min.array()).any()) {
        throw Error("a box's max must not be below its min along any axis");
    }
    // Bits 0, 1 and 2 of a corner's index choose the high side in x, y and z.
    std::vector<Vec3> corners;
    corners.reserve(8);
    for (int i = 0; i < 8; ++i) {
        corners.push_back(Box(min, max).corner(static_cast<Box::CornerType>(i)));
    }
    constexpr std::array<std::array<std::uint32_t, 4>, 6> faces{
        {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}}};
    std::vector<Triangle> triangles;
    triangles.reserve(12);
    for (const auto& [a, b, c, d] : faces) {
        triangles.push_back({a, b, c});
        triangles.push_back({a, c, d});
    }
    return {std::move(corners), std::move(triangles)};
}

Mesh sphere(float radius)
{
    return capsule(radius, Vec3::Zero());
}

Mesh capsule(float radius, const Vec3& half_axis)
{
    const platform::MaskedFloatTraps masked;
    check_size(radius, half_axis);
    // A shorter barrel would be lost in the rounding of its vertices, and its faces would tilt.
    const double length = half_axis.cast<double>().norm();
    const double half_length = length > 1e-5 * radius ? length : 0;
    std::vector<Ring> outline;
    for (int step = -quarter_turn; step <= 0; ++step) {
        outline.push_back({radius * sine_of(step) - half_length, radius * cosine_of(step)});
    }
    for (int step = half_length > 0 ? 0 : 1; step <= quarter_turn; ++step) {
        outline.push_back({radius * sine_of(step) + half_length, radius * cosine_of(step)});
    }
    return revolved(outline, half_axis);
}

Mesh cylinder(float radius, const Vec3& half_axis)
{
    const platform::MaskedFloatTraps masked;
    check_size(radius, half_axis);
    if (half_axis.isZero(0)) {
        throw Error("a cylinder's half_axis must not be all zeros");
    }
    const double end = half_axis.cast<double>().norm();
    return revolved({{-end, 0}, {-end, radius}, {end, radius}, {end, 0}}, half_axis);
}

} // namespace atrium
