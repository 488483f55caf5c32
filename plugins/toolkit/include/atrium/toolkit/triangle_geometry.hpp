/// @file
/// Tests of a triangle against triangles, boxes, points and segments, in double precision.
///
/// Any thread may call them. "A triangle with area" is one whose corners are not on one line.

#pragma once

#include <array>
#include <optional>
#include <vector>

#include <atrium/object.hpp>

namespace atrium::toolkit {

/// A position in double precision.
using Point = Eigen::Vector3d;
/// A triangle's three corners.
using PreciseTriangle = std::array<Point, 3>;

/// One of an object's triangles in world space. Its corners keep the mesh's order, even if the
/// object is mirrored.
[[nodiscard]] PreciseTriangle world_triangle(const Object& object, const MeshPart& part,
                                             std::uint32_t triangle);

/// Whether two triangles with area come within about `tolerance` of each other: true if they do,
/// and false if they are twice that apart.
[[nodiscard]] bool triangles_touch(const PreciseTriangle& a, const PreciseTriangle& b,
                                   double tolerance);

/// Whether a triangle and a solid box share a point, by the separating axis test.
[[nodiscard]] bool triangle_touches_box(const PreciseTriangle& triangle, const Box& box);

/// The points for which `normal.dot(point) + offset` is not negative.
using HalfSpace = Eigen::Hyperplane<double, 3, Eigen::DontAlign>;
/// A convex polygon's corners, in order.
using Outline = std::vector<Point>;

/// The part of a convex polygon that lies in a half-space, by Sutherland-Hodgman clipping. It is
/// empty if there is none.
[[nodiscard]] Outline clipped(const Outline& outline, const HalfSpace& kept);

/// The mean of the corners. There must be at least one.
[[nodiscard]] Point middle_of(const Outline& outline);

/// The middle of the part of a triangle that lies in a box, or nothing if no part does.
[[nodiscard]] std::optional<Point> point_in_box(const PreciseTriangle& triangle, const Box& box);

/// The barycentric coordinates of the point of a triangle that is nearest to `point`. The triangle
/// must have area.
[[nodiscard]] Eigen::Vector3d nearest_weights(const PreciseTriangle& triangle, const Point& point);

/// The point of a triangle that has these barycentric coordinates.
[[nodiscard]] inline Point point_at(const PreciseTriangle& triangle, const Eigen::Vector3d& weights)
{
    return weights[0] * triangle[0] + weights[1] * triangle[1] + weights[2] * triangle[2];
}

/// The point of the segment from `centre - half_axis` to `centre + half_axis` that is nearest to a
/// triangle with area, and its distance.
[[nodiscard]] std::pair<Point, double> nearest_on_axis(const PreciseTriangle& triangle,
                                                       const Point& centre,
                                                       const Eigen::Vector3d& half_axis);

} // namespace atrium::toolkit
