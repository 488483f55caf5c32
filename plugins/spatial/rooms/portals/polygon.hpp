#pragma once

#include <span>
#include <vector>

#include "lattice.hpp"

namespace atrium::rooms {

/// Convex, and counter-clockwise in x and y, which are all that these functions measure by.
using Polygon = std::vector<Point>;

/// Axes whose z is a unit `normal`. Their x is level, and in a plan it lies in the plan.
[[nodiscard]] Eigen::Matrix3d axes_about(const Point& normal, const Lattice& lattice);

[[nodiscard]] Polygon convex_hull(std::vector<Point> points);
/// The smallest one around a hull, and then `margin` larger on each side, at z = 0.
[[nodiscard]] Polygon bounding_rectangle(const Polygon& hull, double margin);
/// Keeps the part where `normal.dot(point) <= offset`.
void clip(Polygon& polygon, const Point& normal, double offset);

[[nodiscard]] double area_of(const Polygon& polygon);
[[nodiscard]] Point centroid_of(const Polygon& polygon);
/// The point of its edges that is nearest to the z axis, at z = 0.
[[nodiscard]] Point nearest_to_axis(const Polygon& polygon);

} // namespace atrium::rooms
