#pragma once

#include "local_merge.hpp"

namespace atrium::rooms {

struct Renaming {
    std::vector<RoomChange> changes;
    /// The bricks, and places of bricks, in which some cell's region is not what it was.
    Keys recoloured;
};

/// Makes parts of the new bodies, and gives them their bricks. An id passes to the body that keeps
/// most of its air, and a body that is left several takes the largest region's.
[[nodiscard]] Renaming name_bodies(const Rooms& before, const Keys& touched,
                                   const Regrouping& regrouping, Rooms& after);

} // namespace atrium::rooms
