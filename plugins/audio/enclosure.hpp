#pragma once

#include <atrium/acoustics.hpp>
#include <atrium/ray_shooting.hpp>

namespace atrium::audio {

/// The share of the sound made at a place that has not left for the sky after two reflections:
/// near 1 in a room, even with its door open, and near 0 outdoors, even beside a house.
[[nodiscard]] float enclosure(RayShooting& rays, const Endpoint& place);

} // namespace atrium::audio
