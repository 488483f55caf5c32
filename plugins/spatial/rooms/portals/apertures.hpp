#pragma once

#include "border_patches.hpp"
#include "rooms.hpp"

namespace atrium::rooms {

/// What an update has changed that apertures depend on.
struct ApertureChanges {
    /// Where geometry or cells have changed.
    std::vector<Extent> disturbed;
    /// The bricks whose walls must all be probed, whatever samples they have.
    BrickKeys unprobed;
    BrickKeys removed;
    /// The keys, with or without a brick, at which some cell's region has changed.
    BrickKeys reassigned;
};

/// Brings the wall samples, patches and aperture lists of `after` up to date with its regions.
void update_apertures(const StoreUpdate& update, const ApertureChanges& changes,
                      float max_wall_thickness, const Rooms& before, Rooms& after);

/// Divides an open patch wherever a post or a mullion stands in it.
[[nodiscard]] std::vector<BorderPatch> separate_openings(const Rooms& rooms,
                                                         const BorderPatch& patch);

/// Joins a room's patches across its bricks, and makes an aperture of each result.
[[nodiscard]] std::shared_ptr<const ApertureList> list_apertures(const Rooms& rooms,
                                                                 const RegionPart& room);

/// Gathers the apertures of all rooms that lead outside, as seen from the outside. Their spans
/// point into `rooms`.
[[nodiscard]] std::vector<Aperture> apertures_of_outside(const Rooms& rooms);

} // namespace atrium::rooms
