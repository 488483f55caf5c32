#pragma once

#include <vector>

#include "faces.hpp"
#include "large_air.hpp"

namespace atrium::rooms {

/// A range of y in lattice space.
using Heights = Eigen::AlignedBox1d;

[[nodiscard]] inline Heights heights_of(const Extent& extent)
{
    return {extent.min().segment<1>(1), extent.max().segment<1>(1)};
}

/// Chooses the bricks of a column that may hold enclosed air. It owns scratch space, so it belongs
/// to one thread.
class ColumnBricks {
public:
    /// `cap` is the largest clearance that is measured, in cells.
    ColumnBricks(const Traversal& geometry, const Lattice& lattice, double cap);

    /// Appends the keys of the bricks that `column` needs for the air within `heights`, from the
    /// lowest up. They depend only on the faces that are within `cap` of the column's reach.
    void find(const Cell& column, const Heights& heights, std::vector<Cell>& keys);

private:
    const Traversal& geometry_;
    const Lattice& lattice_;
    LargeAir large_;
    FaceFinder faces_;
};

} // namespace atrium::rooms
