#pragma once

#include <atrium/ambience.hpp>
#include <atrium/ray_shooting.hpp>

#include "field.hpp"
#include "ground.hpp"

namespace atrium::ambience {

/// Whether anything but terrain is overhead.
[[nodiscard]] bool is_covered(RayShooting& rays, const Vec3& point);

/// Whether `inside` is under architecture, and `other` is not, or is behind more than terrain.
[[nodiscard]] bool is_shut_off(RayShooting& rays, const Vec3& inside, const Vec3& other);

/// Whether most of a field's strength is covered. `lift` gives the point to try above a place.
[[nodiscard]] bool is_mostly_covered(RayShooting& rays, const Field& field,
                                     FunctionRef<Vec3(const MapPoint&)> lift);

/// See Emitter::in_sight. The terrain hides nothing but an anchor that `is_held` under its roof.
[[nodiscard]] float share_in_sight(RayShooting& rays, const Endpoint& listener,
                                   const Emitter& emitter, bool is_held);

} // namespace atrium::ambience
