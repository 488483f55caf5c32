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
    /// Distances count `scale` for each length of `direction`. The arithmetic is that of
    /// toolkit::ProbeTest, for the three axes at once.
    HWY_INLINE BoxTest(const Vec3& origin, const Vec3& direction, const Vec3& half_size,
                       float scale = 1)
    {
        const Axes along{direction.x(), direction.y(), direction.z(), 1};
        signs_ = reinterpret_cast<Bits>(along) & sign_bit;
        const Axes size = flipped(along, signs_);
        scale_ = flipped(1 / (size > toolkit::least_speed ? size : toolkit::least_speed), signs_) *
                 scale;
        near_planes_ = (Bits{0, 2, 4, 0} + (signs_ >> 31U)) * row_bytes;
        start_at(origin, half_size);
    }

    HWY_INLINE void start_at(const Vec3& origin, const Vec3& half_size)
    {
        const Vec3 reach = toolkit::padded_half_size(origin, half_size);
        const Axes start{origin.x(), origin.y(), origin.z(), 0};
        const Axes lead = flipped(Axes{reach.x(), reach.y(), reach.z(), reach.z()}, signs_);
        near_offset_ = (start + lead) * scale_;
        far_offset_ = (start - lead) * scale_;
    }

    /// A function of a node's planes, a limit, and a Row for the distance to each box, which
    /// returns the boxes that are touched within that limit. It holds all that it needs in
    /// registers.
    [[nodiscard]] HWY_INLINE auto spread() const
    {
        const auto along = [&](int axis) HWY_ATTR {
            return Slab{near_planes_[axis], near_planes_[axis] ^ row_bytes,
                        hn::Set(Tag(), scale_[axis]), hn::Set(Tag(), near_offset_[axis]),
                        hn::Set(Tag(), far_offset_[axis])};
        };
        return [x = along(0), y = along(1), z = along(2)](const Planes& planes, float limit,
                                                          Row& distances) HWY_ATTR {
            LaneSet touched = 0;
            for (std::size_t first = 0; first < width; first += lanes) {
                const auto* bytes = reinterpret_cast<const char*>(planes[0].data() + first);
                const Floats enter = hn::Max(hn::Max(x.enter(bytes), y.enter(bytes)),
                                             hn::Max(z.enter(bytes), hn::Zero(Tag())));
                const Floats leave = hn::Min(hn::Min(x.leave(bytes), y.leave(bytes)),
                                             hn::Min(z.leave(bytes), hn::Set(Tag(), limit)));
                hn::StoreU(enter, Tag(), distances.data() + first);
                touched |= lanes_of(hn::Le(enter, leave), first);
            }
            return touched;
        };
    }

private:
    // The compiler's own vectors, since Highway's fallback has only one lane, and Eigen fills its
    // vectors through memory, which stalls.
    using Axes [[gnu::vector_size(16)]] = float;
    using Bits [[gnu::vector_size(16)]] = std::uint32_t;

    struct Slab {
        [[nodiscard]] HWY_INLINE Floats enter(const char* planes) const
        {
            return hn::MulSub(hn::Load(Tag(), reinterpret_cast<const float*>(planes + near_plane)),
                              scale, near_offset);
        }
        [[nodiscard]] HWY_INLINE Floats leave(const char* planes) const
        {
            return hn::MulSub(hn::Load(Tag(), reinterpret_cast<const float*>(planes + far_plane)),
                              scale, far_offset);
        }

        /// In bytes, which the processor adds for nothing.
        std::size_t near_plane;
        std::size_t far_plane;
        Floats scale;
        Floats near_offset;
        Floats far_offset;
    };

    static constexpr std::uint32_t row_bytes = sizeof(Row);
    static constexpr std::uint32_t sign_bit = 1U << 31U;

    static HWY_INLINE Axes flipped(Axes values, Bits signs)
    {
        return reinterpret_cast<Axes>(reinterpret_cast<Bits>(values) ^ signs);
    }

    Axes near_offset_;
    Axes scale_;
    Axes far_offset_;
    Bits signs_;
    Bits near_planes_;
};

/// The triangles that a ray's line may touch. It projects them with the very arithmetic of
/// toolkit::Projection, and rounding can turn a side to zero but never flip it, so it lets through
/// all that the exact test accepts.
HWY_INLINE LaneSet near_line(const Leaf& leaf, const toolkit::ShearedRay& ray)
{
    const Tag tag;
    LaneSet near = 0;
    for (std::size_t first = 0; first < width; first += lanes) {
        const auto offset = [&](Eigen::Index axis, std::size_t corner) HWY_ATTR {
            return hn::Sub(load(leaf.coordinates[axis][corner], first),
                           hn::Set(tag, ray.origin[axis]));
        };
        const auto project = [&](Eigen::Index axis, float shear, std::size_t corner) HWY_ATTR {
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
HWY_INLINE void triangle_bounds(const Leaf& leaf, Planes& planes)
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
