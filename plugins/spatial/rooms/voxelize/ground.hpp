#pragma once

#include <vector>

#include "faces.hpp"

namespace atrium::rooms {

/// The ground over a small part of the lattice. See is_ground.
class GroundAbove {
public:
    GroundAbove(const Traversal& geometry, const Lattice& lattice, const Extent& extent);

    /// Whether the nearest ground above a point of the extent turns its back on it.
    [[nodiscard]] bool buries(const Point& point) const;

private:
    std::vector<LatticeFace> faces_;
};

/// Whether there is ground in a part of the lattice. It may say yes if ground is only near.
[[nodiscard]] bool may_hold_ground(const Traversal& geometry, const Lattice& lattice,
                                   const Extent& extent);

} // namespace atrium::rooms
