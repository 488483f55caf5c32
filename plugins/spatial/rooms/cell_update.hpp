#pragma once

#include "rooms.hpp"
#include "segment/distance_field.hpp"

namespace atrium::rooms {

struct CellChanges {
    BrickKeys added;
    BrickKeys removed;
    /// The bricks that have a new survey.
    BrickKeys summarized;
    /// Around the cells whose air or crossings differ, and the bricks that have come or gone.
    std::vector<Extent> altered;
};

/// Brings the bricks of `rooms` up to its geometry, as far as their surveys. Each step redoes only
/// the bricks that feel what the step before it has changed.
[[nodiscard]] CellChanges update_cells(const StoreUpdate& update, std::span<const Extent> changed,
                                       const DistanceMetric& metric, Rooms& rooms);

} // namespace atrium::rooms
