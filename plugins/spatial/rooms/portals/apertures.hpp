#pragma once

#include "rooms.hpp"

namespace atrium::rooms {

/// Joins a room's patches across its bricks, and describes each.
[[nodiscard]] std::shared_ptr<const ApertureList> list_apertures(const Rooms& rooms,
                                                                 const RegionPart& room);

/// What every room has toward the outside, seen from there. They point into `rooms`.
[[nodiscard]] std::vector<Aperture> apertures_of_outside(const Rooms& rooms);

} // namespace atrium::rooms
