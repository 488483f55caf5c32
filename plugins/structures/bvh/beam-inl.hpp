// Bounds a packet's rays as one beam, so that a node or a leaf is tested once for all of them.
//
// Boxes are tested by interval arithmetic on the rays' directions. Triangles are culled by bounding
// the edge functions over the whole beam. Both tests are conservative: they pass everything that
// the exact test would accept for any of the rays.
#if defined(ATRIUM_BVH_BEAM) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_BEAM
#undef ATRIUM_BVH_BEAM
#else
#define ATRIUM_BVH_BEAM
#endif

#include "intersect-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// In rays. That is a block of 8 by 8 pixels, and one bit each of a 64-bit mask.
inline constexpr std::size_t packet_size = 64;
/// One bit for each ray of a packet.
using RayMask = std::uint64_t;

/// A value for each ray of a packet.
template <class Number>
struct alignas(64) Column : std::array<Number, packet_size> {};
using Directions = std::array<Column<float>, 3>;

/// Across rays, vectors are as wide as the processor has them.
using RayTag = hn::CappedTag<float, 16>;
inline constexpr std::size_t ray_lanes = hn::MaxLanes(RayTag());

/// Gathers a mask over a whole packet. `test(first)` gives the mask of one vector of rays, from
/// `first` on.
template <class Test>
HWY_INLINE RayMask rays_where(const Test& test)
{
    RayMask rays = 0;
    ATRIUM_UNROLL(8)
    for (std::size_t first = 0; first < packet_size; first += ray_lanes) {
        rays |= bits_of(RayTag(), test(first)) << first;
    }
    return rays;
}

/// Those rays of a packet whose directions have the same signs and the same longest axis. It
/// measures distance as depth along that axis.
class RayBeam {
public:
    /// Takes the first of `rays`, and the others of its class. `metres` is each direction's length
    /// in the world.
    HWY_INLINE RayBeam(const Vec3& origin, const Directions& directions,
                       const Column<float>& metres, RayMask rays)
        : middle_(origin, direction_of(directions, std::countr_zero(rays))),
          members_(rays & same_class(directions, middle_))
    {
        const RayTag tag;
        auto low_x = hn::Set(tag, middle_.shear_x);
        auto low_y = hn::Set(tag, middle_.shear_y);
        auto high_x = low_x;
        auto high_y = low_y;
        for (std::size_t first = 0; first < packet_size; first += ray_lanes) {
            const auto is_member = mask_of(tag, members_ >> first);
            const auto depth = hn::Load(tag, &directions[middle_.z][first]);
            const auto shear = [&](std::size_t axis, float stand_in) HWY_ATTR {
                return hn::IfThenElse(is_member,
                                      hn::Div(hn::Load(tag, &directions[axis][first]), depth),
                                      hn::Set(tag, stand_in));
            };
            const auto x = shear(middle_.x, middle_.shear_x);
            const auto y = shear(middle_.y, middle_.shear_y);
            hn::Store(x, tag, &shear_x[first]);
            hn::Store(y, tag, &shear_y[first]);
            low_x = hn::Min(low_x, x);
            low_y = hn::Min(low_y, y);
            high_x = hn::Max(high_x, x);
            high_y = hn::Max(high_y, y);
            const auto generous = hn::Mul(hn::Abs(depth), hn::Set(tag, 1 + 1e-6F));
            hn::Store(hn::Div(generous, hn::Load(tag, &metres[first])), tag,
                      &depth_per_metre_[first]);
        }
        bound({hn::GetLane(hn::MinOfLanes(tag, low_x)), hn::GetLane(hn::MinOfLanes(tag, low_y))},
              {hn::GetLane(hn::MaxOfLanes(tag, high_x)), hn::GetLane(hn::MaxOfLanes(tag, high_y))});
    }

    [[nodiscard]] RayMask members() const { return members_; }
    /// The ray in the middle of the beam, which has the beam's origin and axes.
    [[nodiscard]] const toolkit::ShearedRay& middle() const { return middle_; }
    [[nodiscard]] HWY_INLINE Slabs slabs() const { return fastest_.broadcast(slowest_); }
    /// The largest absolute coordinate of the origin.
    [[nodiscard]] float origin_size() const { return origin_size_; }
    /// The greatest of its rays' limits.
    [[nodiscard]] const float& limit() const { return limit_; }

    HWY_INLINE void set_limits(const Column<float>& metres)
    {
        const RayTag tag;
        auto greatest = hn::Zero(tag);
        for (std::size_t first = 0; first < packet_size; first += ray_lanes) {
            const auto depth =
                hn::Mul(hn::Load(tag, &metres[first]), hn::Load(tag, &depth_per_metre_[first]));
            hn::Store(depth, tag, &limits_[first]);
            greatest =
                hn::Max(greatest, hn::IfThenElseZero(mask_of(tag, members_ >> first), depth));
        }
        limit_ = hn::GetLane(hn::MaxOfLanes(tag, greatest));
    }

    /// Calls `visit(lane, rays)` for each of a leaf's triangles that some rays may meet within
    /// their limits. Which side of an edge a ray passes is linear in its shear, so the whole beam
    /// is tested against eight triangles at once, and then each ray by six multiply-adds.
    template <class Visitor>
    HWY_INLINE void visit_triangles(const TrianglePacket& leaf, const Visitor& visit) const
    {
        const auto [a, b, c] = project_leaf(leaf, shear_);
        const Float8 deepest = max(abs(a.z), abs(b.z), abs(c.z));
        const Float8 widest =
            mul_add(deepest, std::max(half_spread_.x(), half_spread_.y()) + 1e-6F,
                    max(max(abs(a.x), abs(b.x), abs(c.x)), max(abs(a.y), abs(b.y), abs(c.y))));
        // This is several times the most that rounding can change an edge function, here and in the
        // exact test.
        const Float8 error_bound = (deepest + widest) * widest * 4e-6F;
        // For each edge, z is its function at the middle ray, and x and y are its slopes in the two
        // shears.
        const std::array<Vec3x8, 3> edges{cross(c, b), cross(a, c), cross(b, a)};
        Float8 highest = infinity;
        Float8 lowest = -infinity;
        ATRIUM_UNROLL(3)
        for (const Vec3x8& edge : edges) {
            const Float8 range = mul_add(abs(edge.x), half_spread_.x(),
                                         mul_add(abs(edge.y), half_spread_.y(), error_bound));
            highest = min(highest, edge.z + range);
            lowest = max(lowest, edge.z - range);
        }
        const Float8 ahead = std::copysign(1.0F, middle_.direction[middle_.z]);
        const Float8 margin = mul_add(deepest + widest, 4 * toolkit::size_margin,
                                      origin_size_ * toolkit::position_margin);
        const Float8 nearest = min(a.z * ahead, b.z * ahead, c.z * ahead) - margin;
        const Float8 farthest = max(a.z * ahead, b.z * ahead, c.z * ahead) + margin;
        LaneMask near = ((Float8(0) <= highest) | (lowest <= 0)) & (Float8(0) <= farthest) &
                        (nearest <= limit_) & used_lanes(leaf);
        if (near == 0) {
            return;
        }
        const Edges rows{{{edges[0].x.row(), edges[0].y.row(), edges[0].z.row()},
                          {edges[1].x.row(), edges[1].y.row(), edges[1].z.row()},
                          {edges[2].x.row(), edges[2].y.row(), edges[2].z.row()}}};
        const Row error_bounds = error_bound.row();
        const Row depths = nearest.row();
        while (near != 0) {
            const std::size_t lane = take_first(near);
            if (const RayMask rays = rays_within(rows, lane, error_bounds[lane], depths[lane])) {
                visit(lane, rays);
            }
        }
    }

    Column<float> shear_x;
    Column<float> shear_y;

private:
    using Edges = std::array<std::array<Row, 3>, 3>;

    [[nodiscard]] static HWY_INLINE Vec3 direction_of(const Directions& directions, std::size_t ray)
    {
        return {directions[0][ray], directions[1][ray], directions[2][ray]};
    }

    /// The rays with the same signs and longest axis as `ray`. Ties go as in toolkit::ShearedRay.
    [[nodiscard]] static HWY_INLINE RayMask same_class(const Directions& directions,
                                                       const toolkit::ShearedRay& ray)
    {
        const RayTag tag;
        const auto size = [&](int axis, std::size_t first)
                              HWY_ATTR { return hn::Abs(hn::Load(tag, &directions[axis][first])); };
        const RayMask along_z = rays_where([&](std::size_t first) HWY_ATTR {
            return hn::Gt(size(2, first), hn::Max(size(0, first), size(1, first)));
        });
        const RayMask y_over_x = rays_where(
            [&](std::size_t first) HWY_ATTR { return hn::Gt(size(1, first), size(0, first)); });
        RayMask alike = std::array{~along_z & ~y_over_x, ~along_z & y_over_x, along_z}[ray.z];
        for (int axis = 0; axis < 3; ++axis) {
            const RayMask falling = rays_where([&](std::size_t first) HWY_ATTR {
                return hn::Lt(hn::Load(tag, &directions[axis][first]), hn::Zero(tag));
            });
            alike &= ray.direction[axis] < 0 ? falling : ~falling;
        }
        return alike;
    }

    HWY_INLINE void bound(const std::array<float, 2>& low, const std::array<float, 2>& high)
    {
        middle_.shear_x = (low[0] + high[0]) / 2;
        middle_.shear_y = (low[1] + high[1]) / 2;
        half_spread_ = {std::max(high[0] - middle_.shear_x, middle_.shear_x - low[0]),
                        std::max(high[1] - middle_.shear_y, middle_.shear_y - low[1])};
        const auto box_test = [&](const auto& choose) ATRIUM_HWY_LAMBDA {
            Vec3 speed = Vec3::Ones();
            speed[middle_.x] = choose(std::abs(low[0]), std::abs(high[0]));
            speed[middle_.y] = choose(std::abs(low[1]), std::abs(high[1]));
            return BoxTest(middle_.origin, (middle_.direction.array() < 0).select(-speed, speed),
                           Vec3::Zero());
        };
        shear_.set(to_float4(middle_.origin), to_float4(middle_.direction));
        shear_.slopes = Float4{middle_.shear_x, middle_.shear_y, 1, 0};
        fastest_ = box_test(std::ranges::max);
        slowest_ = box_test(std::ranges::min);
        origin_size_ = middle_.origin.cwiseAbs().maxCoeff();
        for (std::size_t ray = 0; ray < packet_size; ++ray) {
            off_middle_x_[ray] = shear_x[ray] - middle_.shear_x;
            off_middle_y_[ray] = shear_y[ray] - middle_.shear_y;
        }
    }

    [[nodiscard]] HWY_INLINE RayMask rays_within(const Edges& edges, std::size_t lane,
                                                 float error_bound, float depth) const
    {
        const RayTag tag;
        return members_ & rays_where([&](std::size_t first) HWY_ATTR {
                   const auto side = [&](const std::array<Row, 3>& edge) HWY_ATTR {
                       return hn::MulAdd(
                           hn::Load(tag, &off_middle_x_[first]), hn::Set(tag, edge[0][lane]),
                           hn::MulAdd(hn::Load(tag, &off_middle_y_[first]),
                                      hn::Set(tag, edge[1][lane]), hn::Set(tag, edge[2][lane])));
                   };
                   const auto u = side(edges[0]);
                   const auto v = side(edges[1]);
                   const auto w = side(edges[2]);
                   const auto outside =
                       hn::Min(hn::Neg(hn::Min(hn::Min(u, v), w)), hn::Max(hn::Max(u, v), w));
                   return hn::And(hn::Le(outside, hn::Set(tag, error_bound)),
                                  hn::Le(hn::Set(tag, depth), hn::Load(tag, &limits_[first])));
               });
    }

    Column<float> off_middle_x_;
    Column<float> off_middle_y_;
    Column<float> depth_per_metre_;
    Column<float> limits_;
    Shear shear_;
    BoxTest fastest_;
    BoxTest slowest_;
    toolkit::ShearedRay middle_;
    RayMask members_;
    Eigen::Vector2f half_spread_;
    float origin_size_ = 0;
    float limit_ = 0;
};

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
