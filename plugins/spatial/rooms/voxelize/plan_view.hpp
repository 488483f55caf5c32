#pragma once

// Faces and columns as they are seen from above.

#include "faces.hpp"

namespace atrium::rooms {

[[nodiscard]] inline bool is_upright(const LatticeFace& face)
{
    return std::abs(face.normal.y()) < 1e-6;
}

[[nodiscard]] inline bool meet_in_plan(const Extent& a, const Extent& b)
{
    return a.min().x() <= b.max().x() && b.min().x() <= a.max().x() && a.min().z() <= b.max().z() &&
           b.min().z() <= a.max().z();
}

/// Whether all of `points` lie at least `gap` outside one edge of `face`.
[[nodiscard]] bool beyond_an_edge(const LatticeFace& face, std::span<const Point> points,
                                  double gap);

[[nodiscard]] std::array<Point, 4> plan_corners(const Extent& extent);

[[nodiscard]] Extent at_all_heights(const Lattice& lattice, Extent reach);

/// Returns the reach of these bricks and of all that lie above or below them.
[[nodiscard]] inline Extent reach_of_columns(const Lattice& lattice, const BrickRange& range)
{
    return at_all_heights(lattice, lattice.reach_of(range));
}

[[nodiscard]] bool touches_columns(const LatticeFace& face, const Extent& reach);

} // namespace atrium::rooms
