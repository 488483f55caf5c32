#pragma once

#include <optional>

#include <atrium/traversal.hpp>

namespace atrium::terrain {

/// See TerrainPath::height. `reach` holds all the terrain.
[[nodiscard]] std::optional<float> ground_height(const Traversal& geometry, const Box& reach,
                                                 float x, float z);

} // namespace atrium::terrain
