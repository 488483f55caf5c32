#pragma once

// Convex polygons in an aperture's plane.

#include <span>
#include <vector>

#include "lattice.hpp"

namespace atrium::rooms {

/// A convex polygon, counter-clockwise in x and y. Only clip() takes z into account.
using Polygon = std::vector<Point>;

/// Returns orthonormal axes whose z is the unit vector `normal`. Their x is horizontal, and so in a
/// plan it lies in the plan.
[[nodiscard]] Eigen::Matrix3d axes_about(const Point& normal, const Lattice& lattice);

/// Uses Andrew's monotone chain.
[[nodiscard]] Polygon convex_hull(std::vector<Point> points);
/// Returns the smallest rectangle around a hull, grown by `margin` on each side, at z = 0.
[[nodiscard]] Polygon bounding_rectangle(const Polygon& hull, double margin);
/// Keeps the part where `normal.dot(point) <= offset`.
void clip(Polygon& polygon, const Point& normal, double offset);

[[nodiscard]] double area_of(const Polygon& polygon);
[[nodiscard]] Point centroid_of(const Polygon& polygon);
/// Returns the point on the polygon's edges that is nearest to the z axis, at z = 0.
[[nodiscard]] Point nearest_to_axis(const Polygon& polygon);

} // namespace atrium::rooms
