#pragma once

#include <atrium/toolkit/internal/matter.hpp>

#include "visible_cell_search.hpp"

namespace atrium::rooms {

/// Finds the region at a point. It owns scratch space, so it belongs to one thread.
///
/// A cell that no face touches answers at once. Anywhere else the point is tested for matter, and
/// gets the region of the nearest cell of air that it can see.
class Locator {
public:
    [[nodiscard]] RegionId locate(const Rooms& rooms, Vec3 point);

private:
    toolkit::MatterFinder matter_;
    VisibleCellSearch cell_search_;
};

} // namespace atrium::rooms
