#pragma once

#include <cstdint>

#include "wall.hpp"

namespace atrium::irndorfer {

/// The ways to classify a node, from section 4.2 of the thesis.
enum class Method : std::uint8_t { point_box, aabb_aabb, hybrid_1, hybrid_2 };

struct PlanSettings {
    Method method = Method::hybrid_2;
    /// How many test positions, in walls or out of them, a node ignores. More gives fewer leaves,
    /// but lets a thin wall go unnoticed.
    int epsilon = 4;
    /// The side of a smallest leaf. This and the rest are in metres.
    float cell_size = 0.25F;
    float plan_height = 1.5F;
    float max_wall_thickness = 1;

    [[nodiscard]] Point to_plan(const Vec3& point) const
    {
        return Point(point.x(), point.z()) / cell_size;
    }
    [[nodiscard]] Vec3 to_world(const Point& point) const
    {
        return {static_cast<float>(point.x() * cell_size), plan_height,
                static_cast<float>(point.y() * cell_size)};
    }
};

} // namespace atrium::irndorfer
