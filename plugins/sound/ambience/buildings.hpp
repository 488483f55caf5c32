#pragma once

#include <atrium/ambience.hpp>
#include <atrium/ray_shooting.hpp>

#include <sound/field.hpp>
#include <sound/ground.hpp>

// Ray tests that keep a field on the right side of a building's walls. A field is a flat map that
// knows nothing of buildings, so a wood is painted right through the hut that stands in it.

namespace atrium::sound::ambience {

/// Whether anything but terrain is overhead.
[[nodiscard]] bool is_covered(RayShooting& rays, const Vec3& point);

/// Whether `inside` is under a roof, and `other` either is not, or is hidden from it by something
/// other than terrain.
[[nodiscard]] bool is_shut_off(RayShooting& rays, const Vec3& inside, const Vec3& other);

/// Whether most of a field's strength is covered, which makes it an indoor field. `lift` gives the
/// point to test for a place on the map.
[[nodiscard]] bool is_mostly_covered(RayShooting& rays, const FieldResource& field,
                                     FunctionRef<Vec3(const MapPoint&)> lift);

/// See Emitter::in_sight. Open terrain hides nothing, since its loss is already counted, unless the
/// anchor `is_kept_indoors`.
[[nodiscard]] float share_in_sight(RayShooting& rays, const Endpoint& listener,
                                   const Emitter& emitter, bool is_kept_indoors);

} // namespace atrium::sound::ambience
