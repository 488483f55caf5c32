#pragma once

#include <optional>

#include <atrium/traversal.hpp>

#include "upper_hull.hpp"

namespace atrium::sound::terrain {

/// The vertical plane through two points, which must differ in x or z.
struct VerticalSection {
    VerticalSection(const Vec3& from, const Vec3& to);

    [[nodiscard]] Vec3 place_of(const UpperHull::Point& point) const;

    /// The first end, at y = 0.
    Eigen::Vector3d origin;
    /// A horizontal unit vector toward the other end, and the horizontal distance to it.
    Eigen::Vector3d ahead;
    double length;
};

/// Raises a hull over all the ground in a section. No ground may lie above the height `top`. See
/// TerrainPath::taut for `architecture_beyond`.
void raise_hull_over_ground(const Traversal& geometry, const VerticalSection& section, float top,
                            float architecture_beyond, UpperHull& hull);

/// See TerrainPath::height. The box `world` must hold all the terrain. It is defined in
/// ground_height.cpp.
[[nodiscard]] std::optional<float> ground_height(const Traversal& geometry, const Box& world,
                                                 float x, float z);

} // namespace atrium::sound::terrain
