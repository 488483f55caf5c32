#pragma once

#include <vector>

#include "partition.hpp"
#include "rooms.hpp"

namespace atrium::rooms {

/// The id that each of the new bodies inherits, or no_region. An id passes to the body that keeps
/// most of its air, and a body that is left several takes the largest region's.
[[nodiscard]] std::vector<RegionId> inherit_ids(const Rooms& before, const BrickMap& map,
                                                const Partition& after);

} // namespace atrium::rooms
