// The ray-triangle test that every structure uses.
//
// A ray must never slip between two triangles that share an edge. The method is that of Woop,
// Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013): shear space so that the ray
// becomes the z axis, project the corners onto the xy plane, and take the sign of each edge
// function.
//
// Two facts make it watertight. A vertex is projected to the same point whichever triangle it
// belongs to, and the edge functions' signs are exact. Both hold only if no multiply and add is
// fused, so compile it with -ffp-contract=off. The BVH repeats this arithmetic in SIMD, in
// local_ray-inl.hpp and packet-inl.hpp, so a change here needs the same change there.

#pragma once

#include <array>
#include <cmath>

#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/detail/simd.hpp>

namespace atrium::toolkit {

using Corners = std::array<Vec3, 3>;

// These vector operations are written out by hand. Eigen's own pass through memory, and its product
// does not inline into code for another instruction set; either costs as much as a short ray.
// Writing them out also fixes the order of the sums, so that a structure can repeat them on many
// rays at once.

[[nodiscard]] inline Eigen::Vector3d precise(const Vec3& vector)
{
    return {vector.x(), vector.y(), vector.z()};
}

[[nodiscard]] inline Vec3 rounded(const Eigen::Vector3d& vector)
{
    return {static_cast<float>(vector.x()), static_cast<float>(vector.y()),
            static_cast<float>(vector.z())};
}

[[nodiscard]] inline double dot(const Eigen::Vector3d& a, const Eigen::Vector3d& b)
{
    return a.x() * b.x() + a.y() * b.y() + a.z() * b.z();
}

[[nodiscard]] inline Eigen::Vector3d difference(const Eigen::Vector3d& a, const Eigen::Vector3d& b)
{
    return {a.x() - b.x(), a.y() - b.y(), a.z() - b.z()};
}

[[nodiscard]] inline Eigen::Vector3d cross(const Eigen::Vector3d& a, const Eigen::Vector3d& b)
{
    return {a.y() * b.z() - a.z() * b.y(), a.z() * b.x() - a.x() * b.z(),
            a.x() * b.y() - a.y() * b.x()};
}

template <class Matrix>
[[nodiscard]] Eigen::Vector3d times(const Matrix& matrix, const Eigen::Vector3d& vector)
{
    const auto row = [&](int i) {
        return matrix(i, 0) * vector.x() + matrix(i, 1) * vector.y() + matrix(i, 2) * vector.z();
    };
    return {row(0), row(1), row(2)};
}

/// Rounds a coordinate to a float if it is within a few units of a double's last place of one.
/// Vertices are floats, so a ray that starts on a face could otherwise miss it once transformed.
[[nodiscard]] inline double snapped(double coordinate)
{
    const auto nearest = static_cast<float>(coordinate);
    return std::abs(coordinate - nearest) < 1e-15 * std::abs(coordinate) ? nearest : coordinate;
}

struct Line {
    /// Transforms this line from world space to an object's. A given multiple of the direction
    /// leads to the same point in both.
    [[nodiscard]] Line in(const Object& object) const
    {
        const Eigen::Vector3d offset = difference(origin, precise(object.position));
        if (object.only_moved) {
            return {offset, direction};
        }
        const Eigen::Vector3d local = times(object.inverse_linear(), offset);
        return {{snapped(local.x()), snapped(local.y()), snapped(local.z())},
                times(object.inverse_linear(), direction)};
    }

    [[nodiscard]] Vec3 point_at(double steps) const
    {
        return rounded({origin.x() + steps * direction.x(), origin.y() + steps * direction.y(),
                        origin.z() + steps * direction.z()});
    }

    Eigen::Vector3d origin;
    Eigen::Vector3d direction;
};

/// A line in a mesh's space, in single precision, with the shear that makes it the z axis.
struct ShearedRay {
    ShearedRay() = default;
    ShearedRay(const Vec3& from, const Vec3& along) : origin(from), direction(along)
    {
        // The longest axis is chosen by arithmetic, since a branch on a random direction is
        // mispredicted.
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

    /// Projects a vertex along the ray. It lands in one place whichever triangle it is a corner of,
    /// which is why no crack can open between triangles.
    [[nodiscard]] Eigen::Vector2f project(const Vec3& vertex) const
    {
        return project(vertex, origin);
    }

    [[nodiscard]] Eigen::Vector2f project(const Vec3& vertex, const Vec3& from) const
    {
        const float depth = vertex[z] - from[z];
        return {vertex[x] - from[x] - shear_x * depth, vertex[y] - from[y] - shear_y * depth};
    }

    Vec3 origin;
    Vec3 direction;
    /// Which axes serve as x, y and z. The direction is longest along z.
    Eigen::Index x;
    Eigen::Index y;
    Eigen::Index z;
    float shear_x;
    float shear_y;
};

/// A quick filter in single precision, which passes every triangle that Projection::touches does.
/// It projects the corners in the same way, and rounding can turn an edge function to zero but
/// never change its sign.
[[nodiscard]] inline bool may_touch(const ShearedRay& ray, const MeshPart& part,
                                    std::uint32_t triangle)
{
    const auto project = [&](std::size_t corner) {
        const Eigen::Vector2f seen = ray.project(part.vertices[part.triangles[triangle][corner]]);
        return std::pair(seen.x(), seen.y());
    };
    const auto [ax, ay] = project(0);
    const auto [bx, by] = project(1);
    const auto [cx, cy] = project(2);
    const float u = cx * by - cy * bx;
    const float v = ax * cy - ay * cx;
    const float w = bx * ay - by * ax;
    return std::min(-std::min(std::min(u, v), w), std::max(std::max(u, v), w)) <= 0;
}

/// A triangle projected along a ray.
struct Projection {
    Projection(const ShearedRay& ray, const Corners& triangle)
        : corners{ray.project(triangle[0]), ray.project(triangle[1]), ray.project(triangle[2])},
          weights{side(corners[1], corners[2]), side(corners[2], corners[0]),
                  side(corners[0], corners[1])}
    {
    }

    /// The edge function: its sign says on which side of the edge the ray passes. Products of
    /// floats are exact in a double, so the sign is exact too.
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
    /// The three edge functions. Divided by their total, they are barycentric coordinates.
    std::array<double, 3> weights;
};

/// The triangle's outward normal, whose length is twice its area.
[[nodiscard]] inline Eigen::Vector3d area_normal(const Corners& triangle)
{
    return cross(difference(precise(triangle[1]), precise(triangle[0])),
                 difference(precise(triangle[2]), precise(triangle[0])));
}

/// The height of a plane above a point, times the length of the plane's normal.
[[nodiscard]] inline double height_of(const Vec3& on_plane, const Eigen::Vector3d& normal,
                                      const Eigen::Vector3d& point)
{
    return dot(normal, difference(precise(on_plane), point));
}

/// Whether a point lies in a triangle's bounds, give or take half their margin.
[[nodiscard]] inline bool is_in_padded_bounds(const Vec3& point, const Corners& triangle)
{
    const simd::Float4 a = simd::to_float4(triangle[0]);
    const simd::Float4 b = simd::to_float4(triangle[1]);
    const simd::Float4 c = simd::to_float4(triangle[2]);
    const simd::Float4 low = simd::min(simd::min(a, b), c);
    const simd::Float4 high = simd::max(simd::max(a, b), c);
    const simd::Float4 size = high - low;
    const float margin = std::max(std::max(size[0], size[1]), size[2]) * (size_margin / 2);
    const auto within =
        simd::max(low - simd::to_float4(point), simd::to_float4(point) - high) <= margin;
    return (within[0] & within[1] & within[2]) != 0;
}

/// The distance to a triangle that the ray's line touches, in multiples of the ray's direction. It
/// is negative if the triangle is behind the origin.
///
/// It comes from the triangle's plane, in double precision, so that large triangles lose no
/// accuracy and coplanar ones tie. A ray that almost lies in the plane may meet it far from the
/// triangle. Then the barycentric coordinates decide, so a hit always lies within the triangle's
/// padded bounds.
[[nodiscard]] inline double distance_to(const Line& ray, const Corners& triangle,
                                        const Eigen::Vector3d& normal, const Projection& seen)
{
    const double to_plane = height_of(triangle[0], normal, ray.origin) / dot(normal, ray.direction);
    if (is_in_padded_bounds(ray.point_at(to_plane), triangle)) [[likely]] {
        return to_plane;
    }
    Eigen::Vector3d met = Eigen::Vector3d::Zero();
    for (std::size_t i = 0; i < 3; ++i) {
        met += seen.weights[i] * (precise(triangle[i]) - ray.origin);
    }
    return met.dot(ray.direction) / (seen.total() * ray.direction.squaredNorm());
}

} // namespace atrium::toolkit
