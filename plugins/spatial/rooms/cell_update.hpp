#pragma once

#include "rooms.hpp"
#include "segment/distance_field.hpp"
#include "voxelize/footprint.hpp"

namespace atrium::rooms {

/// What update_cells has changed, for the later steps.
struct CellChanges {
    BrickKeys added;
    BrickKeys removed;
    /// The bricks that have a new BasinSummary.
    BrickKeys summarized;
    /// Boxes around the cells whose air or crossings have changed, and around the bricks that were
    /// added or removed.
    std::vector<Extent> altered;
};

/// Brings the bricks of `rooms` up to date with its geometry, as far as their basin summaries.
/// `changed` is where the geometry differs from the last version's. An added brick may be one that
/// was evicted.
[[nodiscard]] CellChanges update_cells(const StoreUpdate& update, const BrickChanges& bricks,
                                       std::span<const Extent> changed,
                                       const DistanceMetric& metric, Rooms& rooms);

} // namespace atrium::rooms
