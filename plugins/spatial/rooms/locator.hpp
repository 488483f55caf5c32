#pragma once

#include <atrium/toolkit/internal/matter.hpp>

#include "visible_cell_search.hpp"

namespace atrium::rooms {

/// Finds the region at a point. It owns scratch space, so it belongs to one thread.
class Locator {
public:
    /// Returns no_region for a point that is in matter or is not finite.
    [[nodiscard]] RegionId locate(const Rooms& rooms, Vec3 point);

private:
    toolkit::MatterFinder matter_;
    VisibleCellSearch cell_search_;
};

} // namespace atrium::rooms
