#pragma once

#include "segment/distance_field.hpp"
#include "rooms.hpp"

namespace atrium::rooms {

struct CellChanges {
    Keys added;
    Keys removed;
    /// The bricks that have a new survey.
    Keys surveyed;
    /// Around the cells whose air or crossings differ, and the bricks that have come or gone.
    std::vector<Extent> altered;
};

/// Brings the bricks of `rooms` up to its geometry, as far as their surveys. Each step redoes only
/// the bricks that feel what the step before it has changed.
[[nodiscard]] CellChanges update_cells(const StoreUpdate& update, std::span<const Extent> changed,
                                       const ClearanceScale& scale, Rooms& rooms);

} // namespace atrium::rooms
