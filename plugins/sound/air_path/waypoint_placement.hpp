#pragma once

#include "diffraction_edges.hpp"

namespace atrium::air {

/// A few points of air that together see most of the air in a box: beside its creases, and then
/// wherever else none of those is in sight.
[[nodiscard]] std::vector<Vec3> choose_waypoints(Space& space, const Box& box,
                                                 std::span<const Facet> facets,
                                                 std::span<const Crease> creases);

} // namespace atrium::air
