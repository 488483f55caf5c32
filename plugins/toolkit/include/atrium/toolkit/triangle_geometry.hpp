#pragma once

#include <array>
#include <optional>
#include <vector>

#include <atrium/object.hpp>

// Triangles against other shapes, in double precision.

namespace atrium::toolkit {

using Point = Eigen::Vector3d;
using PreciseTriangle = std::array<Point, 3>;

/// In world space, in the mesh's own order of corners.
[[nodiscard]] PreciseTriangle world_triangle(const Object& object, const MeshPart& part,
                                             std::uint32_t triangle);

/// Whether two triangles with area come within about `tolerance` of each other: true if they do,
/// and false if they are twice that apart.
[[nodiscard]] bool triangles_touch(const PreciseTriangle& a, const PreciseTriangle& b,
                                   double tolerance);

[[nodiscard]] bool triangle_touches_box(const PreciseTriangle& triangle, const Box& box);

/// The points for which `normal.dot(point) + offset` is not negative.
using HalfSpace = Eigen::Hyperplane<double, 3, Eigen::DontAlign>;
/// A convex polygon's corners, in order.
using Outline = std::vector<Point>;

/// Empty if none of it is in the half-space.
[[nodiscard]] Outline clipped(const Outline& outline, const HalfSpace& kept);

/// The mean of the corners.
[[nodiscard]] Point middle_of(const Outline& outline);

/// A point amid the part of a triangle that lies in a box; none if no part does.
[[nodiscard]] std::optional<Point> point_in_box(const PreciseTriangle& triangle, const Box& box);

/// The weights of the corners at the nearest point of a triangle with area.
[[nodiscard]] Eigen::Vector3d nearest_weights(const PreciseTriangle& triangle, const Point& point);

[[nodiscard]] inline Point point_at(const PreciseTriangle& triangle, const Eigen::Vector3d& weights)
{
    return weights[0] * triangle[0] + weights[1] * triangle[1] + weights[2] * triangle[2];
}

/// How far a sphere travels along a unit direction until it touches a triangle with area: 0 if it
/// does already, and none if it never does.
[[nodiscard]] std::optional<double> sweep_sphere(const PreciseTriangle& triangle,
                                                 const Point& centre,
                                                 const Eigen::Vector3d& direction, double radius);

/// The point of the segment from `centre - half_axis` to `centre + half_axis` that is nearest to a
/// triangle with area, and its distance.
[[nodiscard]] std::pair<Point, double> nearest_on_axis(const PreciseTriangle& triangle,
                                                       const Point& centre,
                                                       const Eigen::Vector3d& half_axis);

/// As sweep_sphere, for the capsule around such a segment.
[[nodiscard]] std::optional<double> sweep_capsule(const PreciseTriangle& triangle,
                                                  const Point& centre,
                                                  const Eigen::Vector3d& half_axis,
                                                  const Eigen::Vector3d& direction, double radius);

} // namespace atrium::toolkit
