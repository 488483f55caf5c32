#pragma once

#include "local_merge.hpp"

namespace atrium::rooms {

struct IdAssignment {
    std::vector<RoomChange> changes;
    /// The bricks, and places of bricks, in which some cell's region is not what it was.
    BrickKeys reassigned;
};

/// Makes parts of the new bodies, and gives them their bricks. An id passes to the body that keeps
/// most of its air, and a body that is left several takes the largest region's.
[[nodiscard]] IdAssignment assign_ids(const Rooms& before, const BrickKeys& touched,
                                      const LocalMerge& merge, Rooms& after);

} // namespace atrium::rooms
