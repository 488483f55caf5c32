// Tests of one probe against a node's eight boxes, by the slab method. They are conservative: they
// pass whatever the exact test would accept.
#if defined(ATRIUM_BVH_INTERSECT) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_INTERSECT
#undef ATRIUM_BVH_INTERSECT
#else
#define ATRIUM_BVH_INTERSECT
#endif

#include <atrium/toolkit/internal/triangle8-inl.hpp>

#include "packed_box.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

using namespace wide::HWY_NAMESPACE;

HWY_INLINE Float4 magnitude(Float4 values)
{
    return reinterpret_cast<Float4>(reinterpret_cast<Int4>(values) & 0x7FFFFFFF);
}

/// Puts the greatest magnitude of the first three lanes in each of them. They are compared as
/// integers, since the compiler would make each float's maximum two instructions.
HWY_INLINE Float4 max_magnitude(Float4 values)
{
    const auto greater = [](Int4 a, Int4 b) HWY_ATTR { return a > b ? a : b; };
    const auto sizes = reinterpret_cast<Int4>(magnitude(values));
    return reinterpret_cast<Float4>(
        greater(greater(sizes, ATRIUM_SHUFFLE(sizes, sizes, 1, 2, 0, 3)),
                ATRIUM_SHUFFLE(sizes, sizes, 2, 0, 1, 3)));
}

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
        aim(direction, scale);
        start_at(origin, half_size);
    }

    /// The same with no size.
    HWY_INLINE void set_ray(Float4 origin, Float4 direction, float scale)
    {
        aim(direction, scale);
        set_offsets(origin, margin_at(origin));
    }

    HWY_INLINE void start_at(Float4 start, Float4 half_size)
    {
        set_offsets(start, simd::min(half_size * (1 + toolkit::position_margin) + margin_at(start),
                                     Float4{} + 1e19F));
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
            return Slabs::Side{static_cast<std::uint32_t>(far_planes_[axis]), slowest.scale_[axis],
                               slowest.far_offset_[axis]};
        };
        return {{near(0), near(1), near(2)}, {far(0), far(1), far(2)}};
    }

    [[nodiscard]] HWY_INLINE Slabs broadcast() const { return broadcast(*this); }

    [[nodiscard]] HWY_INLINE SlabHits intersect(const Planes& planes, float limit) const
    {
        return broadcast().intersect(planes, limit);
    }

private:
    static constexpr std::int32_t row_bytes = sizeof(Row);
    static constexpr std::int32_t sign_bit = std::numeric_limits<std::int32_t>::min();

    static HWY_INLINE Float4 flipped(Float4 values, Int4 signs)
    {
        return reinterpret_cast<Float4>(reinterpret_cast<Int4>(values) ^ signs);
    }

    static HWY_INLINE Float4 margin_at(Float4 start)
    {
        return max_magnitude(start) * toolkit::position_margin;
    }

    HWY_INLINE void aim(Float4 direction, float scale)
    {
        const Int4 signs = reinterpret_cast<Int4>(direction) & sign_bit;
        // As integers, since the compiler makes a float's maximum with a constant two instructions.
        const auto size = reinterpret_cast<Int4>(magnitude(direction));
        constexpr Int4 least = Int4{} + std::bit_cast<std::int32_t>(toolkit::least_speed);
        // The division need not wait for `scale`, which is a square root.
        scale_ = 1 / flipped(reinterpret_cast<Float4>(size > least ? size : least), signs) * scale;
        near_planes_ = (Int4{0, 2, 4, 0} - (signs >> 31)) * row_bytes;
        far_planes_ = near_planes_ ^ row_bytes;
    }

    HWY_INLINE void set_offsets(Float4 start, Float4 reach)
    {
        const Float4 lead = flipped(reach, reinterpret_cast<Int4>(scale_) & sign_bit);
        near_offset_ = (start + lead) * scale_;
        far_offset_ = (start - lead) * scale_;
    }

    Float4 near_offset_;
    Float4 scale_;
    Float4 far_offset_;
    Int4 near_planes_;
    Int4 far_planes_;
};

/// The low corners of a node's boxes, or with 1 the high ones.
HWY_INLINE Vec3x8 box_corners(const Node& node, std::size_t side)
{
    return {Float8::load(node.planes[side].data()), Float8::load(node.planes[2 + side].data()),
            Float8::load(node.planes[4 + side].data())};
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
