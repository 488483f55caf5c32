#pragma once

#include <span>

#include "obstacles.hpp"

namespace atrium::air {

/// A gap at least this wide takes nothing from a sound.
inline constexpr float open_width = 0.8F;

/// A quad across a narrow gap, from a crease to the nearest surface.
struct Gate {
    Point start;
    Point along;
    Point across;

    [[nodiscard]] double width() const { return across.norm(); }
    /// Where a segment crosses it, as a share of the segment.
    [[nodiscard]] std::optional<double> crossing(const Point& from, const Point& to) const;
    [[nodiscard]] std::array<Corners, 2> triangles() const
    {
        const Point far = start + along + across;
        return {Corners{start, start + along, far}, Corners{start, far, start + across}};
    }
};

/// A stretch of a convex edge or a rim, with air all round it.
struct Crease {
    /// A point in that air: amid its gate, or else a little way out.
    Vec3 lookout;
    /// A unit vector into the middle of that air.
    Vec3 outward;
    std::optional<Gate> gate;
};

/// The longest and sharpest creases in `box`, in that order. `facets` are all that lie within
/// open_width of it.
[[nodiscard]] std::vector<Crease> find_creases(const Box& box, std::span<const Facet> facets);

} // namespace atrium::air
