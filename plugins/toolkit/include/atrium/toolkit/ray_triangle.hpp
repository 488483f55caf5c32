#pragma once

#include <array>
#include <cmath>

#include <atrium/toolkit/bounds.hpp>

// The one ray-triangle test, after Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection"
// (2013). Compile it with -ffp-contract=off.

namespace atrium::toolkit {

using Corners = std::array<Vec3, 3>;

/// A ray or line in a mesh's space, with the shear that makes it the z axis.
struct LocalRay {
    LocalRay(const Eigen::Vector3d& exact_origin, const Eigen::Vector3d& exact_direction)
        : origin(exact_origin), direction(exact_direction), rounded_origin(origin.cast<float>())
    {
        const Eigen::Vector3d size = direction.cwiseAbs();
        const int longer = static_cast<int>(size.y() > size.x());
        // Arithmetic, since a branch on a random direction is mispredicted.
        const int last = static_cast<int>(size.z() > std::max(size.x(), size.y()));
        z = (longer & (last - 1)) | (last * 2);
        x = (1 << z) & 3;
        y = (1 << x) & 3;
        shear_x = static_cast<float>(direction[x] / direction[z]);
        shear_y = static_cast<float>(direction[y] / direction[z]);
    }

    /// A line of the world's, in an object's space. Distances along both are the same.
    [[nodiscard]] static LocalRay in(const Object& object, const Eigen::Vector3d& world_origin,
                                     const Eigen::Vector3d& world_direction)
    {
        const Eigen::Matrix3d inverse = object.inverse_linear.cast<double>();
        return {inverse * (world_origin - object.position.cast<double>()),
                inverse * world_direction};
    }

    /// Where an offset from the origin lies, seen along the ray. A vertex lands in one place
    /// whichever triangle it is a corner of, which is why no crack can open between them.
    [[nodiscard]] Eigen::Vector2f project(const Vec3& offset) const
    {
        return {offset[x] - shear_x * offset[z], offset[y] - shear_y * offset[z]};
    }

    Eigen::Vector3d origin;
    Eigen::Vector3d direction;
    Vec3 rounded_origin;
    /// The axes that play these parts; z is the direction's longest.
    int x;
    int y;
    int z;
    float shear_x;
    float shear_y;
};

/// A triangle seen along a ray.
struct Projection {
    Projection(const LocalRay& ray, const Corners& triangle)
        : corners{ray.project(triangle[0] - ray.rounded_origin),
                  ray.project(triangle[1] - ray.rounded_origin),
                  ray.project(triangle[2] - ray.rounded_origin)},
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

    [[nodiscard]] bool meets_front(const LocalRay& ray) const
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

/// The distance to a triangle that the ray's line touches; negative if that is behind the origin.
///
/// It comes from the plane, in double precision, so that large triangles lose no accuracy and
/// coplanar ones tie. A ray that all but lies in the plane may meet it far from the triangle; then
/// the weights decide, so a hit always lies within the triangle's padded bounds.
[[nodiscard]] inline double distance_to(const LocalRay& ray, const Corners& triangle,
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
    double depth = 0;
    for (std::size_t i = 0; i < 3; ++i) {
        depth += seen.weights[i] * (triangle[i][ray.z] - ray.origin[ray.z]);
    }
    return depth / (seen.total() * ray.direction[ray.z]);
}

} // namespace atrium::toolkit
