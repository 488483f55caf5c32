#pragma once

#include "recent_use.hpp"
#include "rooms.hpp"
#include "voxelize/footprint.hpp"

namespace atrium::rooms {

/// If the bricks' records take more than `max_bytes`, evicts whole sites, the farthest from the
/// column `focus` first. The nearest site stays, whatever its size, and so do those that are in
/// use.
void evict_far_sites(Rooms& rooms, const Cell& focus, std::size_t max_bytes,
                     const Influence& influence, const RecentUse& in_use);

} // namespace atrium::rooms
