#pragma once

#include "rooms.hpp"

namespace atrium::rooms {

/// What may have made apertures stale.
struct ApertureChanges {
    /// Where geometry or cells differ.
    std::vector<Extent> disturbed;
    /// The bricks whose walls must all be probed.
    BrickKeys unprobed;
    BrickKeys removed;
    /// The bricks, and places of bricks, in which some cell's region differs.
    BrickKeys reassigned;
};

/// Brings the wall samples, patches and aperture lists of `after` up to its regions.
void update_apertures(const StoreUpdate& update, const ApertureChanges& changes,
                      float max_wall_thickness, const Rooms& before, Rooms& after);

} // namespace atrium::rooms
