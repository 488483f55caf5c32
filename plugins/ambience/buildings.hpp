#pragma once

#include <atrium/ambience.hpp>
#include <atrium/ray_shooting.hpp>

#include "ground.hpp"

namespace atrium::ambience {

/// Whether anything but terrain is overhead.
[[nodiscard]] bool is_covered(RayShooting& rays, const Vec3& point);

/// See Emitter::in_sight.
[[nodiscard]] float share_in_sight(RayShooting& rays, const Endpoint& listener,
                                   const Emitter& emitter);

} // namespace atrium::ambience
