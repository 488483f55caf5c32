#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include <atrium/object.hpp>

namespace atrium::room_methods {

/// An upright wall along a line of the ground plan, in metres.
struct WallLine {
    Eigen::Vector2f from;
    Eigen::Vector2f to;
    const char* material = "concrete";
    float thickness = 0.4F;

    /// The wall's box in its own space. It runs along x, and extends by half its thickness at both
    /// ends, so that corners close.
    [[nodiscard]] Box local_box() const
    {
        const float half = thickness / 2;
        return {Vec3(-half, 0, -half), Vec3((to - from).norm() + half, 3, half)};
    }
    /// The wall's rotation about y.
    [[nodiscard]] float degrees() const
    {
        return std::atan2(from.y() - to.y(), to.x() - from.x()) * 180 / std::numbers::pi_v<float>;
    }
    /// The wall as an object, with the ground plan scaled by `scale`.
    [[nodiscard]] ObjectSettings object(float scale = 1) const
    {
        return {.mesh = box(local_box().min(), local_box().max()),
                .material = material,
                .position = scale * Vec3(from.x(), 0, from.y()),
                .rotation = rotation_from_degrees({0, degrees(), 0}),
                .scale = {scale, 1, scale}};
    }
};

/// The plan on which quadtree's room methods are tested and timed: six rooms on 30 by 20 m. As in
/// Irndorfer's test world, one wall is air and the rest concrete.
inline std::vector<WallLine> eighteen_walls()
{
    return {// The outer walls.
            {{0, 0}, {24, 0}},
            {{24, 0}, {30, 7}},
            {{30, 7}, {30, 20}},
            {{30, 20}, {9, 20}},
            {{9, 20}, {0, 14}},
            {{0, 14}, {0, 0}},
            // A wall with a doorway.
            {{0, 8}, {3, 8}},
            {{3, 8}, {5, 8}, "air"},
            {{5, 8}, {17, 8}},
            // Walls that divide no room.
            {{11, 14}, {14, 14}},
            {{23, 5}, {25, 8}},
            {{4, 12}, {7, 13}},
            // Partitions.
            {{8, 0}, {8, 8}},
            {{11, 8}, {11, 20}},
            {{17, 8}, {22, 13}},
            {{22, 13}, {30, 13}},
            {{22, 13}, {19, 20}},
            {{17, 0}, {17, 8}}};
}

} // namespace atrium::room_methods
