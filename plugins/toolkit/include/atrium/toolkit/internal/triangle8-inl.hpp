// Tests of a ray, a box or a point against the eight triangles of a packet. All are conservative:
// they pass whatever the exact test would accept.
#if defined(ATRIUM_WIDE_TRIANGLE8) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_WIDE_TRIANGLE8
#undef ATRIUM_WIDE_TRIANGLE8
#else
#define ATRIUM_WIDE_TRIANGLE8
#endif

#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/internal/float8-inl.hpp>
#include <atrium/toolkit/internal/ray_triangle.hpp>

HWY_BEFORE_NAMESPACE();
namespace atrium::wide::HWY_NAMESPACE {

using simd::Float4;
using simd::Int4;

HWY_INLINE LaneMask used_lanes(const TrianglePacket& leaf)
{
    return top_bits(leaf.triangles.data()) ^ all_lanes;
}

/// A leaf's bases or its tips, with their axes in this order.
HWY_INLINE Vec3x8 corners_at(const TrianglePacket& leaf, std::size_t first, std::size_t x = 0,
                             std::size_t y = 1, std::size_t z = 2)
{
    return {Float8::load(&leaf.coordinates[x][first]), Float8::load(&leaf.coordinates[y][first]),
            Float8::load(&leaf.coordinates[z][first])};
}

struct Triangle8 {
    HWY_INLINE Triangle8(const Vec3x8& bases, const Vec3x8& tips)
        : a(bases), b(tips), c(halves_swapped(bases))
    {
    }

    [[nodiscard]] HWY_INLINE Vec3x8 low() const
    {
        return {min(a.x, b.x, c.x), min(a.y, b.y, c.y), min(a.z, b.z, c.z)};
    }
    [[nodiscard]] HWY_INLINE Vec3x8 high() const
    {
        return {max(a.x, b.x, c.x), max(a.y, b.y, c.y), max(a.z, b.z, c.z)};
    }
    [[nodiscard]] HWY_INLINE Vec3x8 normal() const { return cross(b - a, c - a); }

    Vec3x8 a;
    Vec3x8 b;
    Vec3x8 c;
};

HWY_INLINE Triangle8 triangles_of(const TrianglePacket& leaf)
{
    return {corners_at(leaf, TrianglePacket::bases), corners_at(leaf, TrianglePacket::tips)};
}

/// A toolkit::ShearedRay in SIMD registers. The lanes are in the order of its own x, y and z.
struct Shear {
    HWY_INLINE void set(Float4 from, Float4 along)
    {
        const Float4 size = simd::max(along, -along);
        const Float4 x = ATRIUM_SHUFFLE(size, size, 0, 0, 0, 0);
        const Float4 y = ATRIUM_SHUFFLE(size, size, 1, 1, 1, 1);
        const Float4 z = ATRIUM_SHUFFLE(size, size, 2, 2, 2, 2);
        const auto ordered = [&](auto values) ATRIUM_HWY_LAMBDA {
            const auto if_y = ATRIUM_SHUFFLE(values, values, 2, 0, 1, 3);
            const auto if_x = ATRIUM_SHUFFLE(values, values, 1, 2, 0, 3);
            const auto if_not_z = y > x ? if_y : if_x;
            return z > simd::max(x, y) ? values : if_not_z;
        };
        const Float4 direction = ordered(along);
        origin = ordered(from);
        slopes = direction / ATRIUM_SHUFFLE(direction, direction, 2, 2, 2, 2);
        axes = ordered(Int4{0, 1, 2, 0});
    }

    Float4 origin;
    Float4 slopes;
    Int4 axes;
};

/// Projects a leaf's triangles along a ray, with exactly the arithmetic of
/// toolkit::ShearedRay::project. The depth is z.
HWY_INLINE Triangle8 project_leaf(const TrianglePacket& leaf, const Shear& ray)
{
    const Vec3x8 origin{ray.origin[0], ray.origin[1], ray.origin[2]};
    const auto project = [&](std::size_t first) HWY_ATTR {
        const Vec3x8 offset =
            corners_at(leaf, first, ray.axes[0], ray.axes[1], ray.axes[2]) - origin;
        return Vec3x8{offset.x - ray.slopes[0] * offset.z, offset.y - ray.slopes[1] * offset.z,
                      offset.z};
    };
    return {project(TrianglePacket::bases), project(TrianglePacket::tips)};
}

/// The triangles that a ray's line may touch. Rounding can turn an edge function to zero but never
/// change its sign, so this passes all that the exact test accepts.
HWY_INLINE LaneMask candidate_triangles(const TrianglePacket& leaf, const Shear& ray)
{
    const auto [a, b, c] = project_leaf(leaf, ray);
    const Float8 u = c.x * b.y - c.y * b.x;
    const Float8 v = a.x * c.y - a.y * c.x;
    const Float8 w = b.x * a.y - b.y * a.x;
    return ((Float8(0) <= min(u, v, w)) | (max(u, v, w) <= 0)) & used_lanes(leaf);
}

/// The padded bounds of each triangle, laid out as a node's are.
HWY_INLINE Planes triangle_bounds(const TrianglePacket& leaf)
{
    const Triangle8 triangles = triangles_of(leaf);
    const Vec3x8 low = triangles.low();
    const Vec3x8 high = triangles.high();
    const Vec3x8 size = high - low;
    const Float8 common = max(size.x, size.y, size.z) * toolkit::size_margin;
    const auto margin = [&](Float8 side) HWY_ATTR {
        return mul_add(abs(side), toolkit::position_margin, common);
    };
    return {(low.x - margin(low.x)).row(), (high.x + margin(high.x)).row(),
            (low.y - margin(low.y)).row(), (high.y + margin(high.y)).row(),
            (low.z - margin(low.z)).row(), (high.z + margin(high.z)).row()};
}

HWY_INLINE Vec3x8 shorter(const Vec3x8& one, const Vec3x8& other)
{
    const Float8 a = dot(one, one);
    const Float8 b = dot(other, other);
    return {where_less(a, b, one.x, other.x), where_less(a, b, one.y, other.y),
            where_less(a, b, one.z, other.z)};
}

/// A tight lower bound on the distance from zero to each triangle. The gap along any axis is such a
/// bound, however the axis was rounded. One of two axes is almost the best: the normal, or the
/// direction to the nearest point of the outline.
HWY_INLINE Float8 least_distances(const Triangle8& triangles)
{
    constexpr float tiny = 1e-35F;
    const auto gap_along = [&](const Vec3x8& axis) ATRIUM_HWY_LAMBDA {
        const Float8 a = dot(axis, triangles.a);
        const Float8 b = dot(axis, triangles.b);
        const Float8 c = dot(axis, triangles.c);
        return max(min(a, b, c), Float8(0) - max(a, b, c)) / sqrt(dot(axis, axis) + tiny);
    };
    const auto on_edge = [](const Vec3x8& from, const Vec3x8& to) ATRIUM_HWY_LAMBDA {
        const Vec3x8 back = from - to;
        const Float8 share = min(max(dot(from, back) / (dot(back, back) + tiny), 0), 1);
        return from - Vec3x8{back.x * share, back.y * share, back.z * share};
    };
    const Vec3x8 to_outline =
        shorter(shorter(on_edge(triangles.a, triangles.b), on_edge(triangles.b, triangles.c)),
                on_edge(triangles.c, triangles.a));
    const Vec3x8 low = triangles.low();
    const Vec3x8 high = triangles.high();
    const Float8 reach = max(max(high.x, high.y, high.z), Float8(0) - min(low.x, low.y, low.z));
    return max(gap_along(to_outline), gap_along(triangles.normal())) -
           reach * toolkit::position_margin;
}

} // namespace atrium::wide::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
