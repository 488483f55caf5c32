#pragma once

#include <array>
#include <cmath>

#include <atrium/toolkit/bounds.hpp>

// The one ray-triangle test, after Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection"
// (2013). Compile it with -ffp-contract=off.

namespace atrium::toolkit {

using Corners = std::array<Vec3, 3>;

// These three are spelt out. Eigen's own pass through memory, and its product does not inline into
// code for another instruction set; either costs as much as a short ray.

[[nodiscard]] inline Eigen::Vector3d precise(const Vec3& vector)
{
    return {vector.x(), vector.y(), vector.z()};
}

[[nodiscard]] inline Vec3 rounded(const Eigen::Vector3d& vector)
{
    return {static_cast<float>(vector.x()), static_cast<float>(vector.y()),
            static_cast<float>(vector.z())};
}

template <class Matrix>
[[nodiscard]] Eigen::Vector3d times(const Matrix& matrix, const Eigen::Vector3d& vector)
{
    const auto row = [&](int i) {
        return matrix(i, 0) * vector.x() + matrix(i, 1) * vector.y() + matrix(i, 2) * vector.z();
    };
    return {row(0), row(1), row(2)};
}

struct Line {
    /// This line of the world's, in an object's space. A multiple of the direction leads to the
    /// same point in both.
    [[nodiscard]] Line in(const Object& object) const
    {
        const Eigen::Vector3d offset = origin - precise(object.position);
        if (object.only_moved) {
            return {offset, direction};
        }
        // Vertices are floats, so an origin that all but is one must be, or it could miss its face.
        const auto snapped = [](double coordinate) -> double {
            const auto nearest = static_cast<float>(coordinate);
            return std::abs(coordinate - nearest) < 1e-15 * std::abs(coordinate) ? nearest
                                                                                 : coordinate;
        };
        const Eigen::Vector3d local = times(object.inverse_linear, offset);
        return {{snapped(local.x()), snapped(local.y()), snapped(local.z())},
                times(object.inverse_linear, direction)};
    }

    Eigen::Vector3d origin;
    Eigen::Vector3d direction;
};

/// A line in a mesh's space, in single precision, with the shear that makes it the z axis.
struct ShearedRay {
    ShearedRay(const Vec3& from, const Vec3& along) : origin(from), direction(along)
    {
        // Arithmetic, since a branch on a random direction is mispredicted.
        const Vec3 size = along.cwiseAbs();
        const auto longer = static_cast<unsigned>(size.y() > size.x());
        const auto last = static_cast<unsigned>(size.z() > std::max(size.x(), size.y()));
        z = (longer & (last - 1)) | (last * 2);
        x = (1U << z) & 3U;
        y = (1U << x) & 3U;
        shear_x = along[x] / along[z];
        shear_y = along[y] / along[z];
    }

    explicit ShearedRay(const Line& line)
        : ShearedRay(rounded(line.origin), rounded(line.direction))
    {
    }

    /// Where an offset from the origin lies, seen along the ray. A vertex lands in one place
    /// whichever triangle it is a corner of, which is why no crack can open between them.
    [[nodiscard]] Eigen::Vector2f project(const Vec3& offset) const
    {
        return {offset[x] - shear_x * offset[z], offset[y] - shear_y * offset[z]};
    }

    Vec3 origin;
    Vec3 direction;
    /// The axes that play these parts; z is the direction's longest.
    Eigen::Index x;
    Eigen::Index y;
    Eigen::Index z;
    float shear_x;
    float shear_y;
};

/// A quick test that passes every triangle that Projection::touches does. It projects them alike,
/// and rounding can turn a side to zero but never flip it.
[[nodiscard]] inline bool may_touch(const ShearedRay& ray, const MeshPart& part,
                                    std::uint32_t triangle)
{
    const auto project = [&](std::size_t corner) {
        const Vec3& vertex = part.vertices[part.triangles[triangle][corner]];
        const float depth = vertex[ray.z] - ray.origin[ray.z];
        return std::pair(vertex[ray.x] - ray.origin[ray.x] - ray.shear_x * depth,
                         vertex[ray.y] - ray.origin[ray.y] - ray.shear_y * depth);
    };
    const auto [ax, ay] = project(0);
    const auto [bx, by] = project(1);
    const auto [cx, cy] = project(2);
    const float u = cx * by - cy * bx;
    const float v = ax * cy - ay * cx;
    const float w = bx * ay - by * ax;
    return std::min(-std::min(std::min(u, v), w), std::max(std::max(u, v), w)) <= 0;
}

/// A triangle seen along a ray.
struct Projection {
    Projection(const ShearedRay& ray, const Corners& triangle)
        : corners{ray.project(triangle[0] - ray.origin), ray.project(triangle[1] - ray.origin),
                  ray.project(triangle[2] - ray.origin)},
          weights{side(corners[1], corners[2]), side(corners[2], corners[0]),
                  side(corners[0], corners[1])}
    {
    }

    /// Products of floats are exact in a double, so the sign is too.
    [[nodiscard]] static double side(const Eigen::Vector2f& from, const Eigen::Vector2f& to)
    {
        return static_cast<double>(to.x()) * from.y() - static_cast<double>(to.y()) * from.x();
    }

    [[nodiscard]] double total() const { return weights[0] + weights[1] + weights[2]; }

    /// Whether the ray's line meets the triangle, edges included, without lying in its plane.
    [[nodiscard]] bool touches() const
    {
        const bool any_below = std::min({weights[0], weights[1], weights[2]}) < 0;
        const bool any_above = std::max({weights[0], weights[1], weights[2]}) > 0;
        return any_below != any_above;
    }

    [[nodiscard]] bool on_edge() const
    {
        return weights[0] == 0 || weights[1] == 0 || weights[2] == 0;
    }

    [[nodiscard]] bool meets_front(const ShearedRay& ray) const
    {
        return total() * ray.direction[ray.z] > 0;
    }

    std::array<Eigen::Vector2f, 3> corners;
    /// Barycentric, once divided by their total.
    std::array<double, 3> weights;
};

/// Outward, and as long as twice the area.
[[nodiscard]] inline Eigen::Vector3d area_normal(const Corners& triangle)
{
    const Eigen::Vector3d first = triangle[0].cast<double>();
    return (triangle[1].cast<double>() - first).cross(triangle[2].cast<double>() - first);
}

/// How many times its direction leads a ray to a triangle that its line touches; negative if that
/// is behind the origin.
///
/// It comes from the plane, in double precision, so that large triangles lose no accuracy and
/// coplanar ones tie. A ray that all but lies in the plane may meet it far from the triangle; then
/// the weights decide, so a hit always lies within the triangle's padded bounds.
[[nodiscard]] inline double distance_to(const Line& ray, const Corners& triangle,
                                        const Eigen::Vector3d& normal, const Projection& seen)
{
    const double to_plane =
        normal.dot(triangle[0].cast<double>() - ray.origin) / normal.dot(ray.direction);
    const Vec3 point = (ray.origin + to_plane * ray.direction).cast<float>();
    const Box bounds = bounds_of(triangle);
    const float outside = (bounds.min() - point).cwiseMax(point - bounds.max()).maxCoeff();
    if (outside <= bounds.sizes().maxCoeff() * (size_margin / 2) && std::isfinite(to_plane)) {
        return to_plane;
    }
    Eigen::Vector3d met = Eigen::Vector3d::Zero();
    for (std::size_t i = 0; i < 3; ++i) {
        met += seen.weights[i] * (precise(triangle[i]) - ray.origin);
    }
    return met.dot(ray.direction) / (seen.total() * ray.direction.squaredNorm());
}

} // namespace atrium::toolkit
