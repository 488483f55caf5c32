#pragma once

#include <optional>

#include "geometry_queries.hpp"

namespace atrium::sound::acoustics {

// A search through the air costs as much as the space that it covers, so it cannot cross a
// landscape. Far sound therefore follows TerrainPath, the shortest line over the ground, and is
// searched for only near its two ends. Each of those searches aims at a handover point on that
// line. So a far radio leaves its house by the door, and comes in by the listener's window.

/// The horizontal metres from each end of a long route to its handover point. It should reach out
/// of the building that the end is in, and every metre more makes the search costlier.
inline constexpr float end_search_distance = 24;

/// Whether two ends are too far apart for one search.
[[nodiscard]] bool is_long_range(GeometryQueries& geometry, const Vec3& listener,
                                 const Vec3& source);

/// Returns the route over the terrain, if the terrain is in the way and nothing else is.
[[nodiscard]] std::optional<Route>
route_over_terrain(GeometryQueries& geometry, const Endpoint& listener, const Endpoint& source);

/// Returns the route over the terrain, and over any building that is in the way far from both ends.
[[nodiscard]] Route long_range_route(GeometryQueries& geometry, const Vec3& listener,
                                     const Vec3& source);

/// Returns the point at end_search_distance from an end, on the line from it toward `next`.
[[nodiscard]] Vec3 handover_point(const Vec3& end, const Vec3& next);

} // namespace atrium::sound::acoustics
