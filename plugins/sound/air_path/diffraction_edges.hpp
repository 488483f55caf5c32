#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "obstacles.hpp"

namespace atrium::sound::air {

/// A rectangle that spans a narrow gap, from a diffraction edge to the nearest surface. `along`
/// runs along the edge from `start`, and `across` reaches that surface.
struct Gap {
    Point start;
    Point along;
    Point across;
    /// How many metres are open. That is all of `across`, unless the rectangle spans a Grating.
    double opening = across.norm();
    /// How far a grating's bars reach from the rectangle, on either side. It is 0 for a lone gap.
    double half_depth = 0;

    [[nodiscard]] double width() const { return opening; }
    /// Where a segment crosses the rectangle, from 0 at `from` to 1 at `to`.
    [[nodiscard]] std::optional<double> crossing(const Point& from, const Point& to) const;
    [[nodiscard]] std::array<Corners, 2> triangles() const
    {
        const Point far = start + along + across;
        return {Corners{start, start + along, far}, Corners{start, far, start + across}};
    }
};

/// A piece of a convex edge, or of the rim of a sheet, that sound can bend round.
struct DiffractionEdge {
    /// A point in the air beside it: in the middle of its gap, or else a little way out.
    Vec3 waypoint;
    /// A unit vector along the bisector of the air around it.
    Vec3 outward;
    std::optional<Gap> gap;
    /// Metres. If the waypoint is in a gap, this is how wide the air is there. Otherwise it is 0.
    float passage = 0;
};

/// Returns the diffraction edges in `box`, the longest and sharpest first. `facets` must hold every
/// triangle within open_width of the box. The work is charged to `obstacles`.
[[nodiscard]] std::vector<DiffractionEdge>
find_diffraction_edges(Obstacles& obstacles, const Box& box, std::span<const Facet> facets);

} // namespace atrium::sound::air
