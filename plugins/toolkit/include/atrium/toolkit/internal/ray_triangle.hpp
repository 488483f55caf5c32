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
// local_ray-inl.hpp, four_contacts-inl.hpp and packet-inl.hpp, so a change here needs the same
// change there.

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

/// The inverse of an object's `linear`, as the rows of its adjugate and one over its determinant.
/// Products of floats are exact in a double, so each entry is rounded only once.
struct InverseLinear {
    explicit InverseLinear(const Object& object)
    {
        const auto column = [&](int i) {
            return Eigen::Vector3d(object.linear(0, i), object.linear(1, i), object.linear(2, i));
        };
        rows = {cross(column(1), column(2)), cross(column(2), column(0)),
                cross(column(0), column(1))};
        scale = 1 / dot(rows[0], column(0));
    }

    /// Transforms a direction from world space to the object's.
    [[nodiscard]] Eigen::Vector3d operator*(const Eigen::Vector3d& vector) const
    {
        return {dot(rows[0], vector) * scale, dot(rows[1], vector) * scale,
                dot(rows[2], vector) * scale};
    }

    /// Transforms a normal from the object's space to the world's. Its length changes.
    [[nodiscard]] Eigen::Vector3d normal_to_world(const Eigen::Vector3d& normal) const
    {
        const auto along = [&](int axis) {
            return dot({rows[0][axis], rows[1][axis], rows[2][axis]}, normal) * scale;
        };
        return {along(0), along(1), along(2)};
    }

    std::array<Eigen::Vector3d, 3> rows;
    double scale;
};

struct Line {
    /// Transforms this line from world space to an object's. A given multiple of the direction
    /// leads to the same point in both.
    [[nodiscard]] Line in(const Object& object) const
    {
        const Eigen::Vector3d offset = difference(origin, precise(object.position));
        if (object.only_moved) {
            return {offset, direction};
        }
        const InverseLinear inverse(object);
        const Eigen::Vector3d local = inverse * offset;
        return {{snapped(local.x()), snapped(local.y()), snapped(local.z())}, inverse * direction};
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

/// Whether a line's point at `steps` is on a triangle, give or take half the triangle's margin. It
/// must be in the triangle's plane, and `normal` is the area_normal.
[[nodiscard]] inline bool is_on_triangle(const Line& line, double steps, const Corners& triangle,
                                         const Eigen::Vector3d& normal)
{
    const auto offset = [&](const Vec3& corner) {
        const auto along = [&](int axis) {
            return (corner[axis] - line.origin[axis]) - steps * line.direction[axis];
        };
        return Eigen::Vector3d(along(0), along(1), along(2));
    };
    const Eigen::Vector3d a = offset(triangle[0]);
    const Eigen::Vector3d b = offset(triangle[1]);
    const Eigen::Vector3d c = offset(triangle[2]);
    // No weight is negative, so they give a point of the triangle however they were rounded.
    const Eigen::Vector3d weights(std::max(dot(normal, cross(b, c)), 0.0),
                                  std::max(dot(normal, cross(c, a)), 0.0),
                                  std::max(dot(normal, cross(a, b)), 0.0));
    const auto gap = [&](int axis) { return std::abs(dot(weights, {a[axis], b[axis], c[axis]})); };
    const double margin = bounds_of(triangle).sizes().maxCoeff() * (size_margin / 2);
    return gap(0) + gap(1) + gap(2) < margin * (weights.x() + weights.y() + weights.z());
}

// A ray is well inside a triangle if each edge function is larger than
//
//     inside_margin * width * (width + depth + origin).
//
// There `width` bounds the projected coordinates of the edge's ends, and is no less than
// `least_width` of their difference in depth. `depth` bounds their depths, and `origin` the
// coordinates of the ray's origin. The ray then meets the triangle before rounding too, and
// is_on_triangle holds, so SIMD code skips that test.

/// About 33 roundings of a float. Each projected corner is off by at most six of them.
inline constexpr float inside_margin = 2e-6F;
/// It keeps out needles that are seen end on, whose planes even doubles cannot place.
inline constexpr float least_width = 1.0F / 128;

/// The distance to a triangle that the ray's line touches, in multiples of the ray's direction. It
/// is negative if the triangle is behind the origin.
///
/// It comes from the triangle's plane, in double precision, so that large triangles lose no
/// accuracy and coplanar ones tie. A ray that almost lies in the plane may meet it far from the
/// triangle. Then the barycentric coordinates decide, so a hit always lies within the triangle's
/// margin of the triangle itself, and a structure may clip the triangle's bounds.
[[nodiscard]] inline double distance_to(const Line& ray, const Corners& triangle,
                                        const Eigen::Vector3d& normal, const Projection& seen)
{
    const double to_plane = height_of(triangle[0], normal, ray.origin) / dot(normal, ray.direction);
    if (is_on_triangle(ray, to_plane, triangle, normal)) [[likely]] {
        return to_plane;
    }
    Eigen::Vector3d met = Eigen::Vector3d::Zero();
    for (std::size_t i = 0; i < 3; ++i) {
        met += seen.weights[i] * (precise(triangle[i]) - ray.origin);
    }
    return met.dot(ray.direction) / (seen.total() * ray.direction.squaredNorm());
}

} // namespace atrium::toolkit
