#pragma once

#include "basin_summary.hpp"

namespace atrium::rooms {

/// A neck with at least this share of a peak's clearance is no narrowing. It is near 1 so
/// that the first pass removes only ripples, and leaves doubtful doorways to the second.
inline constexpr double wide_neck = 0.95;

/// All the uncut links between two volumes of air. Areas are in sides of a cell.
struct Opening {
    VectorArea area;
    double links = 0;
    /// See BasinContact.
    int ridge = 0;
    /// The height of its highest row of level links, that row's length, and the length of the row
    /// under it.
    float top = -infinity;
    double top_width = 0;
    double second_width = 0;

    /// Returns the length of its row at a height, which must not be under its second row.
    [[nodiscard]] double width_at(float height) const
    {
        return height == top ? top_width : height == top - 1 ? second_width : 0;
    }

    /// A contact that an `air` object cuts is no opening.
    [[nodiscard]] static Opening of(const BasinContact& contact);

    /// Adds another opening between the same two volumes. `sign` is -1 if it runs the other way.
    void add(const Opening& other, int sign);
};

/// The air on one side of an opening.
struct OpeningSide {
    const AirMoments& moments;
    /// Its greatest clearance.
    int peak;
    bool outside;
};

/// Returns how little an opening narrows the way between its two sides. Under 1 it is a doorway,
/// and from 1 up the sides are one room. At most one of them may be outside. The opening
/// leads from `a` to `b`.
[[nodiscard]] double openness(const Opening& opening, const OpeningSide& a, const OpeningSide& b,
                              const Lattice& lattice, const DistanceMetric& metric);

} // namespace atrium::rooms
