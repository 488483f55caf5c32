#pragma once

#include "brick_map.hpp"
#include "cell_matter.hpp"
#include "coarse_brick.hpp"

namespace atrium::rooms {

/// Voxelizes bricks from one snapshot's geometry. It owns scratch space, so it belongs to one
/// thread.
class BrickBuilder {
public:
    /// `cap` is the greatest clearance that is measured, in cells. Bricks that are not in
    /// `reached` must have been built before, from the same faces within their reach.
    BrickBuilder(const Traversal& geometry, const Lattice& lattice, double cap,
                 const BrickKeys& reached)
        : geometry_(geometry), lattice_(lattice), reached_(reached), links_(lattice),
          matter_(geometry, lattice), coarse_(geometry, lattice, cap)
    {
    }

    [[nodiscard]] Brick find(const BrickEntry& entry);

private:
    void add_crossings(std::span<const LinkCut> cuts, Brick& brick) const;
    /// The matter around such a mesh ends at its bounds, so the cells there are not homogeneous.
    void clear_bounds_of_inward_meshes(const Cell& key, CellSet& cells) const;
    [[nodiscard]] CellSet homogeneous_cells(const Cell& key,
                                            std::span<const LatticeFace> faces) const;

    const Traversal& geometry_;
    const Lattice& lattice_;
    const BrickKeys& reached_;
    FaceFinder faces_;
    Links links_;
    CellMatter matter_;
    CoarseBrickBuilder coarse_;
};

/// Returns the bounds of the cells whose air or crossings differ between two versions of the brick
/// at `key`. They are empty if none do.
[[nodiscard]] Extent difference(const Cell& key, const Brick& a, const Brick& b);

} // namespace atrium::rooms
