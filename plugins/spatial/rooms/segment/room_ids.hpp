#pragma once

#include "local_merge.hpp"

namespace atrium::rooms {

/// What assign_ids has changed.
struct IdAssignment {
    std::vector<RoomChange> changes;
    /// The keys, with or without a brick, at which some cell's region has changed.
    BrickKeys reassigned;
};

/// Gives the id of a new room, which is named by a point in its air.
using IdSource = FunctionRef<RegionId(const Vec3&)>;

/// Turns the new segments into parts of `after`, and records them as the owners of their fragments.
[[nodiscard]] IdAssignment assign_ids(const Rooms& before, const BrickKeys& touched,
                                      const LocalMerge& merge, IdSource new_id, Rooms& after);

} // namespace atrium::rooms
