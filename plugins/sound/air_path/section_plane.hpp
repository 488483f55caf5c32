#pragma once

#include <array>
#include <optional>

#include "obstacles.hpp"

namespace atrium::sound::air {

/// A point or a vector in the axes of a SectionPlane.
using Flat = Eigen::Vector2d;
/// The segment in which a plane cuts a triangle.
using Cut = std::array<Flat, 2>;

/// A plane through the world, in which obstacles are seen in cross-section.
struct SectionPlane {
    /// `x_axis` and `y_axis` must be perpendicular unit vectors.
    SectionPlane(Point centre, Point x_axis, Point y_axis)
        : origin(std::move(centre)), x(std::move(x_axis)), y(std::move(y_axis)), normal(x.cross(y))
    {
    }

    [[nodiscard]] Point point_at(const Flat& place) const
    {
        return origin + x * place.x() + y * place.y();
    }

    /// Returns where the plane cuts a triangle, if it does.
    [[nodiscard]] std::optional<Cut> cut(const Corners& corners) const
    {
        const std::array heights{normal.dot(corners[0] - origin), normal.dot(corners[1] - origin),
                                 normal.dot(corners[2] - origin)};
        Cut ends;
        std::size_t count = 0;
        for (std::size_t i = 0; i < 3; ++i) {
            const std::size_t next = (i + 1) % 3;
            if ((heights[i] < 0) != (heights[next] < 0)) {
                const Point point =
                    corners[i] - origin +
                    (corners[next] - corners[i]) * (heights[i] / (heights[i] - heights[next]));
                ends[count++] = {x.dot(point), y.dot(point)};
            }
        }
        return count == 2 ? std::optional(ends) : std::nullopt;
    }

    Point origin;
    Point x;
    Point y;
    Point normal;
};

} // namespace atrium::sound::air
