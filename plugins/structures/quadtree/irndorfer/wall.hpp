#pragma once

#include <algorithm>
#include <vector>

#include <atrium/material.hpp>

// The plan's coordinates are the world's x and z. Their unit is the cell, which is the side of a
// smallest leaf.

namespace atrium::irndorfer {

using Point = Eigen::Vector2d;
using Extent = Eigen::AlignedBox2d;

/// How many of Point-Box's test positions lie along the side of a cell. In the thesis, positions
/// are whole units and the smallest leaf is at least 10 units wide.
inline constexpr int positions_per_leaf = 10;

/// The points on or behind a line.
struct HalfPlane {
    /// A unit vector.
    Point outward;
    double offset;

    [[nodiscard]] double height_of(const Point& point) const { return outward.dot(point) - offset; }
    /// Returns the most by which height_of() differs between a box's centre and its corners.
    [[nodiscard]] double spread_of(const Extent& box) const
    {
        return outward.cwiseAbs().dot(box.sizes()) / 2;
    }

    friend bool operator==(const HalfPlane&, const HalfPlane&) = default;
};

/// Where a face crosses the plan.
struct SectionEdge {
    Point from;
    Point to;
    MaterialId material;

    [[nodiscard]] HalfPlane side() const
    {
        const Point outward = Point(to.y() - from.y(), from.x() - to.x()).normalized();
        return {outward, outward.dot(from)};
    }
};

/// A convex piece of the plan: what lies within `bounds` and behind all of `sides`. For a box along
/// the axes, its three tests are the thesis's algorithms 4.2, 4.4 and 4.5.
struct ConvexWall {
    Extent bounds;
    std::vector<HalfPlane> sides;
    MaterialId material = 0;

    [[nodiscard]] bool contains(const Point& point) const
    {
        return bounds.contains(point) && std::ranges::all_of(sides, [&](const HalfPlane& side) {
                   return side.height_of(point) <= 0;
               });
    }
    [[nodiscard]] bool touches(const Extent& box) const
    {
        return bounds.intersects(box) && std::ranges::all_of(sides, [&](const HalfPlane& side) {
                   return side.height_of(box.center()) <= side.spread_of(box);
               });
    }
    [[nodiscard]] bool includes(const Extent& box) const
    {
        return bounds.contains(box) && std::ranges::all_of(sides, [&](const HalfPlane& side) {
                   return side.height_of(box.center()) <= -side.spread_of(box);
               });
    }

    [[nodiscard]] bool operator==(const ConvexWall& other) const
    {
        return bounds.min() == other.bounds.min() && bounds.max() == other.bounds.max() &&
               sides == other.sides && material == other.material;
    }
};

/// Where walls overlap, the earlier one gives a leaf its material.
using WallList = std::vector<const ConvexWall*>;

} // namespace atrium::irndorfer
