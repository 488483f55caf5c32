#pragma once

#include <atrium/ambience.hpp>
#include <atrium/ray_shooting.hpp>

#include "field.hpp"
#include "ground.hpp"

namespace atrium::ambience {

/// Whether anything but terrain is overhead.
[[nodiscard]] bool is_covered(RayShooting& rays, const Vec3& point);

/// Whether most of a field's strength is covered. `lift` gives the point to try above a place.
[[nodiscard]] bool is_indoors(RayShooting& rays, const Field& field,
                              FunctionRef<Vec3(const MapPoint&)> lift);

/// See Emitter::in_sight.
[[nodiscard]] float share_in_sight(RayShooting& rays, const Endpoint& listener,
                                   const Emitter& emitter);

} // namespace atrium::ambience
