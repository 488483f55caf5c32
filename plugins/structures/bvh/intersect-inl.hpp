// Tests of one probe against a node's eight boxes, by the slab method, or against a leaf's eight
// triangles. All are conservative: they pass whatever the exact test would accept.
#if defined(ATRIUM_BVH_INTERSECT) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_INTERSECT
#undef ATRIUM_BVH_INTERSECT
#else
#define ATRIUM_BVH_INTERSECT
#endif

#include <atrium/toolkit/internal/ray_triangle.hpp>

#include "float8-inl.hpp"
#include "leaf.hpp"
#include "packed_box.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// How far along a probe it enters and leaves each of eight boxes.
struct SlabHits {
    [[nodiscard]] HWY_INLINE LaneMask touched() const { return enter <= leave; }

    Float8 enter;
    Float8 leave;
};

/// A BoxTest with each of its numbers broadcast to eight lanes.
struct Slabs {
    struct Side {
        [[nodiscard]] HWY_INLINE Float8 distance(const Planes& planes) const
        {
            const auto* row = reinterpret_cast<const char*>(planes.data()) + plane;
            return mul_sub(Float8::load(reinterpret_cast<const float*>(row)), scale, offset);
        }

        /// The offset of this side's row in the planes. It is in bytes, which saves a
        /// multiplication.
        std::size_t plane;
        Float8 scale;
        Float8 offset;
    };

    [[nodiscard]] HWY_INLINE SlabHits intersect(const Planes& planes, float limit) const
    {
        return {max(max(near[0].distance(planes), near[1].distance(planes)),
                    max(near[2].distance(planes), 0)),
                min(min(far[0].distance(planes), far[1].distance(planes)),
                    min(far[2].distance(planes), limit))};
    }

    std::array<Side, 3> near;
    std::array<Side, 3> far;
};

/// The slab test, with a probe's size and margins folded into one multiply-add for each plane.
class BoxTest {
public:
    BoxTest() = default;

    HWY_INLINE BoxTest(const Vec3& origin, const Vec3& direction, const Vec3& half_size)
    {
        set(to_float4(origin), to_float4(direction), to_float4(half_size), 1);
    }

    /// One length of `direction` counts as a distance of `scale`. The margins are those of
    /// toolkit::ProbeTest.
    HWY_INLINE void set(Float4 origin, Float4 direction, Float4 half_size, float scale)
    {
        const Int4 signs = reinterpret_cast<Int4>(direction) & sign_bit;
        const Float4 size = simd::max(flipped(direction, signs), Float4{} + toolkit::least_speed);
        scale_ = flipped(1 / size, signs) * scale;
        near_planes_ = (Int4{0, 2, 4, 0} - (signs >> 31)) * row_bytes;
        start_at(origin, half_size);
    }

    HWY_INLINE void start_at(Float4 start, Float4 half_size)
    {
        const Float4 reach =
            simd::min(half_size * (1 + toolkit::position_margin) +
                          simd::max_xyz(simd::max(start, -start)) * toolkit::position_margin,
                      Float4{} + 1e19F);
        const Float4 lead = flipped(reach, reinterpret_cast<Int4>(scale_) & sign_bit);
        near_offset_ = (start + lead) * scale_;
        far_offset_ = (start - lead) * scale_;
    }

    /// Slabs for a whole beam: every ray from this origin whose direction lies between this one's
    /// and that of `slowest`. That must have the same signs, and be no longer along any axis.
    [[nodiscard]] HWY_INLINE Slabs broadcast(const BoxTest& slowest) const
    {
        const auto near = [&](int axis) HWY_ATTR {
            return Slabs::Side{static_cast<std::uint32_t>(near_planes_[axis]), scale_[axis],
                               near_offset_[axis]};
        };
        const auto far = [&](int axis) HWY_ATTR {
            return Slabs::Side{static_cast<std::uint32_t>(near_planes_[axis] ^ row_bytes),
                               slowest.scale_[axis], slowest.far_offset_[axis]};
        };
        return {{near(0), near(1), near(2)}, {far(0), far(1), far(2)}};
    }

    [[nodiscard]] HWY_INLINE Slabs broadcast() const { return broadcast(*this); }

private:
    static constexpr std::int32_t row_bytes = sizeof(Row);
    static constexpr std::int32_t sign_bit = std::numeric_limits<std::int32_t>::min();

    static HWY_INLINE Float4 flipped(Float4 values, Int4 signs)
    {
        return reinterpret_cast<Float4>(reinterpret_cast<Int4>(values) ^ signs);
    }

    Float4 near_offset_;
    Float4 scale_;
    Float4 far_offset_;
    Int4 near_planes_;
};

HWY_INLINE LaneMask used_lanes(const Leaf& leaf)
{
    return top_bits(leaf.triangles.data()) ^ all_lanes;
}

/// A leaf's bases or its tips, with their axes in this order.
HWY_INLINE Vec3x8 corners_at(const Leaf& leaf, std::size_t first, std::size_t x = 0,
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

HWY_INLINE Triangle8 triangles_of(const Leaf& leaf)
{
    return {corners_at(leaf, Leaf::bases), corners_at(leaf, Leaf::tips)};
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
HWY_INLINE Triangle8 project_leaf(const Leaf& leaf, const Shear& ray)
{
    const Vec3x8 origin{ray.origin[0], ray.origin[1], ray.origin[2]};
    const auto project = [&](std::size_t first) HWY_ATTR {
        const Vec3x8 offset =
            corners_at(leaf, first, ray.axes[0], ray.axes[1], ray.axes[2]) - origin;
        return Vec3x8{offset.x - ray.slopes[0] * offset.z, offset.y - ray.slopes[1] * offset.z,
                      offset.z};
    };
    return {project(Leaf::bases), project(Leaf::tips)};
}

/// The triangles that a ray's line may touch. Rounding can turn an edge function to zero but never
/// change its sign, so this passes all that the exact test accepts.
HWY_INLINE LaneMask candidate_triangles(const Leaf& leaf, const Shear& ray)
{
    const auto [a, b, c] = project_leaf(leaf, ray);
    const Float8 u = c.x * b.y - c.y * b.x;
    const Float8 v = a.x * c.y - a.y * c.x;
    const Float8 w = b.x * a.y - b.y * a.x;
    return ((Float8(0) <= min(u, v, w)) | (max(u, v, w) <= 0)) & used_lanes(leaf);
}

/// The padded bounds of each triangle, laid out as a node's are.
HWY_INLINE Planes triangle_bounds(const Leaf& leaf)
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

/// The low corners of a node's boxes, or with 1 the high ones.
HWY_INLINE Vec3x8 box_corners(const Node& node, std::size_t side)
{
    return {Float8::load(node.planes[side].data()), Float8::load(node.planes[2 + side].data()),
            Float8::load(node.planes[4 + side].data())};
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
