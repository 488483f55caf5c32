#pragma once

#include <measure/scenes.hpp>

// The generated scenes that are modelled on those of games.

namespace atrium::measure {

/// Crates, planks, barrels, rocks, tables and urns, of 12 to 1,150 triangles each. Each is centred
/// on its origin. All but the table and the urn are convex.
[[nodiscard]] std::vector<Mesh> prop_meshes();

/// Turned, overlapping props in heaps on rolling ground. 5,000 of them make 150 heaps on a square
/// of 200 m, and other counts are as dense. They move at 1 m/s.
[[nodiscard]] TestScene heaps_of_props(std::size_t count);

/// Turned one-metre cubes, one to every 27 cubic metres, with no level. They move at 1 m/s.
[[nodiscard]] TestScene cloud_of_cubes(std::size_t count);

/// A hall with three storeys of columns, arches and balconies, under a roof of beams. Its 66,000
/// triangles range from 2 cm to 65 m, and the long ones lie among the small ones.
[[nodiscard]] Mesh atrium_hall();

} // namespace atrium::measure
