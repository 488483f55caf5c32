// Tests of one probe against a node's boxes or a leaf's triangles, all lanes at once. Highway
// includes this once for each instruction set, hence the guard that toggles.
#if defined(ATRIUM_BVH_WIDE_TESTS) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_WIDE_TESTS
#undef ATRIUM_BVH_WIDE_TESTS
#else
#define ATRIUM_BVH_WIDE_TESTS
#endif

#include <hwy/highway.h>

#include <atrium/toolkit/ray_triangle.hpp>

#include "mesh_tree.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, width>;
using Floats = hn::Vec<Tag>;
inline constexpr std::size_t lanes = hn::MaxLanes(Tag());

/// One bit for each lane of a Row.
using LaneSet = std::uint32_t;

HWY_INLINE LaneSet lanes_of(hn::Mask<Tag> mask, std::size_t first)
{
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(Tag(), mask, bits.data());
    return static_cast<LaneSet>(bits[0]) << first;
}

HWY_INLINE Floats load(const Row& row, std::size_t first)
{
    return hn::Load(Tag(), row.data() + first);
}

/// The slab test, with a probe's size and margins folded into one multiply-add for each plane.
class BoxTest {
public:
    HWY_INLINE BoxTest(const Vec3& origin, const Vec3& direction, const Vec3& half_size)
    {
        const Vec3 reach = toolkit::padded_half_size(origin, half_size);
        axes_ = {Axis(origin[0], direction[0], reach[0], 0),
                 Axis(origin[1], direction[1], reach[1], 2),
                 Axis(origin[2], direction[2], reach[2], 4)};
    }

    /// The boxes that are touched within `limit`, and a little less than the distance to each.
    HWY_INLINE LaneSet operator()(const std::array<Row, 6>& planes, float limit,
                                  Row& distances) const
    {
        const auto& [x, y, z] = axes_;
        LaneSet touched = 0;
        for (std::size_t first = 0; first < width; first += lanes) {
            const Floats enter = hn::Max(hn::Max(x.enter(planes, first), y.enter(planes, first)),
                                         hn::Max(z.enter(planes, first), hn::Zero(Tag())));
            const Floats leave = hn::Min(hn::Min(x.leave(planes, first), y.leave(planes, first)),
                                         hn::Min(z.leave(planes, first), hn::Set(Tag(), limit)));
            hn::StoreU(enter, Tag(), distances.data() + first);
            touched |= lanes_of(hn::Le(enter, leave), first);
        }
        return touched;
    }

private:
    struct Axis {
        Axis() = default;
        HWY_INLINE Axis(float origin, float direction, float reach, std::size_t low_plane)
            : near_plane(low_plane + static_cast<std::size_t>(std::signbit(direction))),
              far_plane(near_plane ^ 1U)
        {
            const float inverse = toolkit::safe_reciprocal(direction);
            const float early = inverse * (1 - toolkit::distance_margin);
            const float lead = std::copysign(reach, direction);
            near_scale = hn::Set(Tag(), early);
            near_offset = hn::Set(Tag(), (origin + lead) * early);
            far_scale = hn::Set(Tag(), inverse);
            far_offset = hn::Set(Tag(), (origin - lead) * inverse);
        }

        [[nodiscard]] HWY_INLINE Floats enter(const std::array<Row, 6>& planes,
                                              std::size_t first) const
        {
            return hn::MulSub(load(planes[near_plane], first), near_scale, near_offset);
        }

        [[nodiscard]] HWY_INLINE Floats leave(const std::array<Row, 6>& planes,
                                              std::size_t first) const
        {
            return hn::MulSub(load(planes[far_plane], first), far_scale, far_offset);
        }

        std::size_t near_plane;
        std::size_t far_plane;
        Floats near_scale;
        Floats near_offset;
        Floats far_scale;
        Floats far_offset;
    };

    std::array<Axis, 3> axes_;
};

/// The triangles that a ray's line may touch. It projects them with the very arithmetic of
/// toolkit::Projection, and rounding can turn a side to zero but never flip it, so it lets through
/// all that the exact test accepts.
HWY_INLINE LaneSet near_line(const Leaf& leaf, const toolkit::LocalRay& ray)
{
    const Tag tag;
    LaneSet near = 0;
    for (std::size_t first = 0; first < width; first += lanes) {
        const auto offset = [&](int axis, std::size_t corner) HWY_ATTR {
            return hn::Sub(load(leaf.coordinates[axis][corner], first),
                           hn::Set(tag, ray.rounded_origin[axis]));
        };
        const auto project = [&](int axis, float shear, std::size_t corner) HWY_ATTR {
            return hn::Sub(offset(axis, corner),
                           hn::Mul(hn::Set(tag, shear), offset(ray.z, corner)));
        };
        const Floats ax = project(ray.x, ray.shear_x, 0);
        const Floats ay = project(ray.y, ray.shear_y, 0);
        const Floats bx = project(ray.x, ray.shear_x, 1);
        const Floats by = project(ray.y, ray.shear_y, 1);
        const Floats cx = project(ray.x, ray.shear_x, 2);
        const Floats cy = project(ray.y, ray.shear_y, 2);
        const Floats u = hn::Sub(hn::Mul(cx, by), hn::Mul(cy, bx));
        const Floats v = hn::Sub(hn::Mul(ax, cy), hn::Mul(ay, cx));
        const Floats w = hn::Sub(hn::Mul(bx, ay), hn::Mul(by, ax));
        const auto outside = hn::And(hn::Lt(hn::Min(hn::Min(u, v), w), hn::Zero(tag)),
                                     hn::Gt(hn::Max(hn::Max(u, v), w), hn::Zero(tag)));
        near |= lanes_of(hn::Not(outside), first);
    }
    return near;
}

HWY_INLINE LaneSet used_lanes(const Leaf& leaf)
{
    const hn::RebindToUnsigned<Tag> tag;
    LaneSet used = 0;
    for (std::size_t first = 0; first < width; first += lanes) {
        const auto unused =
            hn::Eq(hn::Load(tag, leaf.triangles.data() + first), hn::Set(tag, Leaf::unused));
        used |= lanes_of(hn::Not(hn::RebindMask(Tag(), unused)), first);
    }
    return used;
}

/// The padded bounds of each triangle, laid out as a node's are.
HWY_INLINE void triangle_bounds(const Leaf& leaf, std::array<Row, 6>& planes)
{
    const Tag tag;
    for (std::size_t first = 0; first < width; first += lanes) {
        std::array<Floats, 6> sides;
        Floats longest = hn::Zero(tag);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto& [a, b, c] = leaf.coordinates[axis];
            sides[2 * axis] = hn::Min(hn::Min(load(a, first), load(b, first)), load(c, first));
            sides[2 * axis + 1] = hn::Max(hn::Max(load(a, first), load(b, first)), load(c, first));
            longest = hn::Max(longest, hn::Sub(sides[2 * axis + 1], sides[2 * axis]));
        }
        for (std::size_t side = 0; side < 6; ++side) {
            const Floats margin =
                hn::MulAdd(hn::Abs(sides[side]), hn::Set(tag, toolkit::position_margin),
                           hn::Mul(longest, hn::Set(tag, toolkit::size_margin)));
            hn::Store(side % 2 == 0 ? hn::Sub(sides[side], margin) : hn::Add(sides[side], margin),
                      tag, planes[side].data() + first);
        }
    }
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
