#pragma once

#include "local_merge.hpp"

namespace atrium::rooms {

/// What assign_ids has changed.
struct IdAssignment {
    std::vector<RoomChange> changes;
    /// The keys, with or without a brick, at which some cell's region has changed.
    BrickKeys reassigned;
};

/// Turns the new segments into parts of `after`, and records them as the owners of their fragments.
[[nodiscard]] IdAssignment assign_ids(const Rooms& before, const BrickKeys& touched,
                                      const LocalMerge& merge, Rooms& after);

} // namespace atrium::rooms
