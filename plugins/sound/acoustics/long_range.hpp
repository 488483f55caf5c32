#pragma once

#include "wall_stack.hpp"

namespace atrium::acoustics {

// A search through the air costs what it covers, so it cannot cross a landscape. Far sound keeps to
// the taut line over the ground, and is searched for only near its two ends.

/// Metres, as seen from above, from each end of a far route to where that end's search aims.
inline constexpr float searched_reach = 24;

/// Whether two ends are too far apart for one search.
[[nodiscard]] bool is_overland(Geometry& geometry, const Vec3& listener, const Vec3& source);

/// The route over the terrain, if that is in the way and nothing else is.
[[nodiscard]] std::optional<Route> route_over_terrain(Geometry& geometry, const Endpoint& listener,
                                                      const Endpoint& source);

/// The route over the terrain, and over any building that is in the way far from both ends.
[[nodiscard]] Route route_overland(Geometry& geometry, const Vec3& listener, const Vec3& source);

/// The point `searched_reach` from an end, on the line of the leg that leaves it toward `next`.
[[nodiscard]] Vec3 gate_of(const Vec3& end, const Vec3& next);

} // namespace atrium::acoustics
