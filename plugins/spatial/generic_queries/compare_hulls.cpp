// Settles most pairs of small meshes without a look at their triangles.
//
// Problem: to prove that two convex hulls are apart, or that the solids within them overlap, by
// more than rounding could change. Whatever is closer than that is left to the exact test.
//
// Method: Minkowski portal refinement, in the form of the simplex method. Measure each hull from
// its own centre, and let D be the set of all differences of their points, which is convex and
// contains zero. The hulls meet if D contains the target, which is the step from the first centre
// to the second. A portal is three points of D whose cone contains the target. Each round finds the
// point of D that lies furthest along the portal's normal, eight vertices at a time, and swaps it
// for the corner that keeps the target in the cone.
//
// A verdict rests on a certificate alone, and never on how it was found:
// - They are apart if the target lies beyond all of D along some direction.
// - They overlap if the target is a sum of points of the cores' D, with weights that are not
//   negative and add up to less than 1. The rest of the weight can go to the balls within the two
//   cores, which must be enough to cover the margins and the error of that sum.
// So a stale hint, a flat portal or a NaN can cost time, but cannot make a verdict wrong.

#include "vertex_hull.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compare_hulls.cpp"
#include <hwy/foreach_target.h>

#include <atrium/toolkit/internal/float8-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace atrium::generic::HWY_NAMESPACE {
namespace {

using namespace wide::HWY_NAMESPACE;
using simd::Float4;

/// Few pairs need ten rounds. This many mean that rounding has made the portal go in circles.
constexpr int max_portal_rounds = 24;
/// The portal has reached the surface of D once a round would move it by less than this share.
constexpr float least_portal_progress = 1e-6F;
/// More than underflow can do to a product of three lengths.
constexpr float underflow_margin = 1e-30F;

HWY_INLINE float sum_xyz(Float4 values)
{
    return values[0] + values[1] + values[2];
}

HWY_INLINE Float4 abs_xyz(Float4 values)
{
    return simd::max(values, -values);
}

HWY_INLINE Float4 cross_xyz(Float4 a, Float4 b)
{
    return simd::yzx(a * simd::yzx(b) - simd::yzx(a) * b);
}

/// The sum of the first three vectors, each times its lane of `weights`.
template <std::size_t count>
HWY_INLINE Float4 combined(const std::array<Float4, count>& vectors, Float4 weights)
{
    return vectors[0] * weights[0] + vectors[1] * weights[1] + vectors[2] * weights[2];
}

/// The support function of one placed hull.
class HullSupport {
public:
    struct Furthest {
        float height;
        std::uint16_t vertex;
    };

    explicit HWY_INLINE HullSupport(const PlacedHull& placed)
        : blocks_(placed.hull->blocks), axes_(placed.axes),
          rows_(simd::transposed({axes_[0], axes_[1], axes_[2], Float4{}}))
    {
    }

    /// The vertex that lies furthest along a direction in world space.
    [[nodiscard]] HWY_INLINE Furthest along(Float4 direction) const
    {
        static constexpr wide::Row lane_numbers{0, 1, 2, 3, 4, 5, 6, 7};
        const Float4 local = combined(rows_, -direction);
        const Vec3x8 axis{local[0], local[1], local[2]};
        const auto depths_in = [&](const auto& block) ATRIUM_HWY_LAMBDA {
            return dot(axis, {Float8::load(block[0].data()), Float8::load(block[1].data()),
                              Float8::load(block[2].data())});
        };
        Float8 numbers = Float8::load(lane_numbers.data());
        Float8 vertices = numbers;
        Float8 least = depths_in(blocks_[0]);
        for (const auto& block : blocks_.subspan(1)) {
            const Float8 depths = depths_in(block);
            numbers = numbers + wide::width;
            vertices = where_less(depths, least, numbers, vertices);
            least = min(least, depths);
        }
        const Float8 top = least_lane(least);
        const auto lane = static_cast<std::size_t>(std::countr_zero(least <= top)) % wide::width;
        return {-hn::GetLane(top.parts[0]), static_cast<std::uint16_t>(vertices.row()[lane])};
    }

    /// A vertex, from the centre and along the world's axes. Any number gives one of them.
    [[nodiscard]] HWY_INLINE Float4 vertex(std::size_t number) const
    {
        const auto& [x, y, z] = blocks_[std::min(number / wide::width, blocks_.size() - 1)];
        const std::size_t lane = number % wide::width;
        return axes_[0] * x[lane] + axes_[1] * y[lane] + axes_[2] * z[lane];
    }

private:
    std::span<const std::array<wide::Row, 3>> blocks_;
    const std::array<Float4, 3>& axes_;
    std::array<Float4, 4> rows_;
};

/// Three points of D.
struct Portal {
    /// Call this whenever the corners have changed.
    HWY_INLINE void invert()
    {
        const std::array<Float4, 4> sides{cross_xyz(corners[1], corners[2]),
                                          cross_xyz(corners[2], corners[0]),
                                          cross_xyz(corners[0], corners[1]), Float4{}};
        inverse_volume = 1 / sum_xyz(sides[0] * corners[0]);
        adjugate = simd::transposed(sides);
    }

    /// The multiples of the corners that add up to a point.
    [[nodiscard]] HWY_INLINE Float4 weights_of(Float4 point) const
    {
        return combined(adjugate, point) * inverse_volume;
    }

    /// It points away from zero.
    [[nodiscard]] HWY_INLINE Float4 normal() const
    {
        return cross_xyz(corners[1] - corners[0], corners[2] - corners[0]) * inverse_volume;
    }

    std::array<Float4, 3> corners;
    std::array<Float4, 4> adjugate;
    float inverse_volume;
};

class HullComparison {
public:
    HWY_INLINE HullComparison(const PlacedHull& a, const PlacedHull& b, HullHint& hint)
        : a_(a), b_(b), hint_(hint), target_(b.centre - a.centre), margin_(a.margin + b.margin),
          inradius_(have_cores(a, b) ? a.inradius + b.inradius : 0),
          core_scale_(std::min(a.hull->core_scale, b.hull->core_scale))
    {
    }

    HWY_INLINE HullVerdict run()
    {
        Float4 direction{hint_.axis[0], hint_.axis[1], hint_.axis[2], 0};
        if (!simd::all_xyz(direction == 0)) {
            if (separates(direction)) {
                return HullVerdict::apart;
            }
            hint_ = {};
        }
        if (!resume()) {
            if (separates(target_)) {
                return HullVerdict::apart;
            }
            hint_ = {};
            place_portal();
            advance();
        }
        for (int round = 0; round < max_portal_rounds; ++round) {
            const float total = sum_xyz(weights_);
            if (total < 1 && inradius_ == 0) {
                break;
            }
            if (total < 1 && proves_overlap(total)) {
                return HullVerdict::overlapping;
            }
            direction = portal_.normal();
            if (separates(direction)) {
                return HullVerdict::apart;
            }
            if (!advance()) {
                break;
            }
        }
        return HullVerdict::unknown;
    }

private:
    /// Leaves the furthest point of D in `furthest_`, and a direction that separates in the hint.
    HWY_INLINE bool separates(Float4 direction)
    {
        const auto on_a = a_.along(direction);
        const auto on_b = b_.along(-direction);
        furthest_ = {on_a.vertex, on_b.vertex};
        const float gap = sum_xyz(direction * target_) - on_a.height - on_b.height;
        if (gap > margin_ * sum_xyz(abs_xyz(direction)) + underflow_margin) {
            hint_.axis = {direction[0], direction[1], direction[2]};
            return true;
        }
        return false;
    }

    [[nodiscard]] HWY_INLINE bool proves_overlap(float total) const
    {
        const float error = sum_xyz(abs_xyz(combined(portal_.corners, weights_) - target_));
        return (core_scale_ - total) * inradius_ > margin_ + error;
    }

    /// Takes up the hint's portal, if it has one whose cone still contains the target.
    HWY_INLINE bool resume()
    {
        const auto is_seed = [](const auto& corner) { return corner[0] == HullHint::no_corner[0]; };
        return !std::ranges::all_of(hint_.corners, is_seed) && place_portal();
    }

    /// Where the hint has no corner, this takes a seed: a point on an axis, on the target's side,
    /// and within the cores' balls. Returns whether the cone contains the target.
    HWY_INLINE bool place_portal()
    {
        constexpr std::array<Float4, 3> units{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
        const Float4 size = Float4{} + std::max(inradius_, margin_);
        const Float4 seeds = target_ < 0 ? -size : size;
        ATRIUM_UNROLL(3)
        for (std::size_t i = 0; i < 3; ++i) {
            const auto& corner = hint_.corners[i];
            portal_.corners[i] =
                corner[0] == HullHint::no_corner[0] ? units[i] * seeds : point_of(corner);
        }
        portal_.invert();
        weights_ = portal_.weights_of(target_);
        return simd::all_xyz(weights_ >= 0);
    }

    /// Swaps `furthest_` into the portal. Returns false if it lies no further out.
    HWY_INLINE bool advance()
    {
        const Float4 point = point_of(furthest_);
        const Float4 shares = portal_.weights_of(point);
        // The corner to go is the first whose weight reaches zero as the new point's grows.
        const Float4 rates = shares / (weights_ + underflow_margin);
        const auto higher = static_cast<std::size_t>(rates[1] > rates[0]);
        const std::size_t leaving = rates[2] > std::max(rates[0], rates[1]) ? 2 : higher;
        portal_.corners[leaving] = point;
        hint_.corners[leaving] = furthest_;
        portal_.invert();
        weights_ = abs_xyz(portal_.weights_of(target_));
        return sum_xyz(shares) > 1 + least_portal_progress;
    }

    [[nodiscard]] HWY_INLINE Float4 point_of(const std::array<std::uint16_t, 2>& vertices) const
    {
        return a_.vertex(vertices[0]) - b_.vertex(vertices[1]);
    }

    HullSupport a_;
    HullSupport b_;
    HullHint& hint_;
    Float4 target_;
    float margin_;
    /// The radius of a ball round zero within the cores' D, or 0 if overlap cannot be proved.
    float inradius_;
    float core_scale_;
    Portal portal_;
    /// The target's weights in the portal, none of which is negative.
    Float4 weights_;
    std::array<std::uint16_t, 2> furthest_;
};

} // namespace

HWY_FLATTEN HullVerdict compare_hulls(const PlacedHull& a, const PlacedHull& b, HullHint& hint)
{
    return HullComparison(a, b, hint).run();
}

CompareHulls hull_routine()
{
    return compare_hulls;
}

} // namespace atrium::generic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace atrium::generic {

HWY_EXPORT(hull_routine);

CompareHulls best_compare_hulls()
{
    return HWY_DYNAMIC_DISPATCH(hull_routine)();
}

} // namespace atrium::generic
#endif
