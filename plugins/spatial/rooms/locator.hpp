#pragma once

#include <atrium/toolkit/internal/matter.hpp>

#include "visible_cell_search.hpp"

namespace atrium::rooms {

/// Returns the column that a lookup at this point reads. The point must be within max_coordinate.
[[nodiscard]] inline Cell column_at(const Lattice& lattice, const Vec3& point)
{
    return column_of(brick_of(nearest_cell(lattice.from_world(point))));
}

/// Finds the region at a point. It owns scratch space, so it belongs to one thread.
class Locator {
public:
    /// Returns no_region for a point that is in matter or is not finite. Its column must be
    /// ready.
    [[nodiscard]] RegionId locate(const Rooms& rooms, Vec3 point);

private:
    toolkit::MatterFinder matter_;
    VisibleCellSearch cell_search_;
};

} // namespace atrium::rooms
