#pragma once

#include <vector>

#include "faces.hpp"

namespace atrium::rooms {

/// The ground in and over a small part of the lattice. A plan has none. See is_ground.
class GroundAbove {
public:
    GroundAbove(const Traversal& geometry, const Lattice& lattice, const Extent& extent);

    /// Whether the nearest ground above a point of the extent turns its back on it.
    [[nodiscard]] bool buries(const Point& point) const;
    /// Whether ground crosses a segment within the extent.
    [[nodiscard]] bool cuts(const Point& from, const Point& to) const;

private:
    std::vector<LatticeFace> faces_;
};

/// Whether there is ground in a part of the lattice. It may say yes if ground is only near.
[[nodiscard]] bool may_hold_ground(const Traversal& geometry, const Lattice& lattice,
                                   const Extent& extent);

} // namespace atrium::rooms
