// The wide tests of a moving shape against a packet of eight triangles, in single precision. They
// pass every triangle that the exact tests would accept, and hardly any other.
//
// Along any axis, the shape and a triangle overlap during one interval of the move, and they can
// touch only within all of these intervals. That holds however an axis was rounded, so only the
// projections need a margin. A box tries the 13 axes of the separating axis test. A round shape
// tries the world's axes and the triangle's normal, and then the direction between the closest
// points at the earliest time that is left, which is one step of conservative advancement.

#include "shape_filter.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "shape_filter.cpp"
#include <hwy/foreach_target.h>

#include <atrium/toolkit/internal/triangle8-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace atrium::generic::HWY_NAMESPACE {

using namespace wide::HWY_NAMESPACE;

/// The margin for rounding, as a share of the largest coordinate. It is 25 times a float's epsilon,
/// for a transform and a projection of about four roundings each, along three axes.
constexpr float rounding_share = 3e-6F;
/// Keeps a sum of squares above zero where it underflows.
constexpr float tiny_square = 1e-35F;
/// How many steps of conservative advancement a round shape takes at most. A step costs about a
/// quarter of an exact test, and a third step seldom rules out another triangle.
constexpr int max_refinements = 2;

HWY_INLINE Vec3x8 broadcast(const FilterInput::Triple& each)
{
    return {each[0], each[1], each[2]};
}

/// `start + share * step`.
HWY_INLINE Vec3x8 stepped(const Vec3x8& start, Float8 share, const Vec3x8& step)
{
    return {mul_add(share, step.x, start.x), mul_add(share, step.y, start.y),
            mul_add(share, step.z, start.z)};
}

HWY_INLINE Float8 clamped(Float8 value, float low, float high)
{
    return min(max(value, low), high);
}

/// A packet in the shape's frame, and the part of the move in which each triangle may be touched.
class SweptPacket {
public:
    /// Starts with the frame's three axes.
    HWY_INLINE SweptPacket(const FilterInput& input, const TrianglePacket& packet, float limit)
        : triangles(placed(input, corners_at(packet, TrianglePacket::bases)),
                    placed(input, corners_at(packet, TrianglePacket::tips))),
          leave_(limit), is_still_(limit == 0), used_(used_lanes(packet))
    {
        const Vec3x8 low = triangles.low();
        const Vec3x8 high = triangles.high();
        margin =
            (max(max(high.x, high.y, high.z), Float8(0) - min(low.x, low.y, low.z)) + input.reach) *
            rounding_share;
        half_size = {margin + input.half_size[0], margin + input.half_size[1],
                     margin + input.half_size[2]};
        const auto clip = [&](Float8 from, Float8 to, Float8 half, float pace) ATRIUM_HWY_LAMBDA {
            const Float8 one = (from - half) * pace;
            const Float8 other = (to + half) * pace;
            enter = max(enter, min(one, other));
            leave_ = min(leave_, max(one, other));
        };
        clip(low.x, high.x, half_size.x, input.pace[0]);
        clip(low.y, high.y, half_size.y, input.pace[1]);
        clip(low.z, high.z, half_size.z, input.pace[2]);
    }

    /// Along some axis, the triangles cover `low` to `high`, and the shape covers `half` on either
    /// side of a centre that moves at `speed`. A NaN, from an overflow, rules nothing out.
    HWY_INLINE void narrow(Float8 low, Float8 high, Float8 half, Float8 speed)
    {
        // With this floor and that of the speed, an axis of no length allows any travel up to 1e12.
        const Float8 reach = half + 1e-20F;
        if (is_still_) {
            used_ &= ~((reach <= low) | (high <= Float8(0) - reach));
            return;
        }
        const Float8 pace = Float8(1) / where_less(abs(speed), 1e-32F, 1e-32F, speed);
        const Float8 at_low = (low - reach) * pace;
        const Float8 at_high = (high + reach) * pace;
        const Float8 first = where_less(pace, 0, at_high, at_low);
        const Float8 last = where_less(pace, 0, at_low, at_high);
        enter = where_less(enter, first, first, enter);
        leave_ = where_less(last, leave_, last, leave_);
    }

    HWY_INLINE void narrow(const Vec3x8& axis, Float8 half, const Vec3x8& direction)
    {
        const Float8 a = dot(axis, triangles.a);
        const Float8 b = dot(axis, triangles.b);
        const Float8 c = dot(axis, triangles.c);
        narrow(min(a, b, c), max(a, b, c), half, dot(axis, direction));
    }

    [[nodiscard]] HWY_INLINE LaneMask left() const { return (enter <= leave_) & used_; }

    Triangle8 triangles;
    Float8 margin;
    /// With the margin.
    Vec3x8 half_size;
    Float8 enter = 0;

private:
    static HWY_INLINE Vec3x8 placed(const FilterInput& input, const Vec3x8& own)
    {
        const Vec3x8 x = stepped(broadcast(input.origin), own.x, broadcast(input.columns[0]));
        return stepped(stepped(x, own.y, broadcast(input.columns[1])), own.z,
                       broadcast(input.columns[2]));
    }

    Float8 leave_;
    bool is_still_;
    LaneMask used_;
};

/// The shortest vector from a segment round `middle` to each triangle's outline, roughly.
template <bool has_axis>
HWY_INLINE Vec3x8 to_outline(const Triangle8& triangles, const Vec3x8& middle,
                             const Vec3x8& half_axis)
{
    const Float8 axis_squared = dot(half_axis, half_axis) + tiny_square;
    const Float8 per_axis = Float8(1) / axis_squared;
    const auto to_edge = [&](const Vec3x8& from, const Vec3x8& to) ATRIUM_HWY_LAMBDA {
        const Vec3x8 edge = to - from;
        const Vec3x8 start = from - middle;
        const Float8 edge_squared = dot(edge, edge) + tiny_square;
        const Float8 per_edge = Float8(1) / edge_squared;
        const Float8 edge_share = Float8(0) - dot(edge, start);
        if constexpr (!has_axis) {
            return stepped(start, clamped(edge_share * per_edge, 0, 1), edge);
        }
        const Float8 both = dot(edge, half_axis);
        const Float8 axis_share = dot(half_axis, start);
        const Float8 skew = max(mul_sub(edge_squared, axis_squared, both * both), tiny_square);
        const Float8 on_line =
            clamped(mul_add(both, edge_share, edge_squared * axis_share) / skew, -1, 1);
        const Float8 along_edge = clamped(mul_add(both, on_line, edge_share) * per_edge, 0, 1);
        const Float8 along_axis = clamped(mul_add(both, along_edge, axis_share) * per_axis, -1, 1);
        return stepped(stepped(start, along_edge, edge), Float8(0) - along_axis, half_axis);
    };
    return shorter(shorter(to_edge(triangles.a, triangles.b), to_edge(triangles.b, triangles.c)),
                   to_edge(triangles.c, triangles.a));
}

template <bool has_axis>
HWY_FLATTEN LaneMask filter_round(const FilterInput& input, const TrianglePacket& packet,
                                  float limit, wide::Row& travels)
{
    SweptPacket swept(input, packet, limit);
    if (swept.left() == 0) {
        return 0;
    }
    const Vec3x8 direction = broadcast(input.direction);
    const Vec3x8 half_axis = broadcast(input.half_axis);
    const auto try_axis = [&](const Vec3x8& axis) ATRIUM_HWY_LAMBDA {
        const Float8 rounded = (swept.margin + input.radius) * sqrt(dot(axis, axis) + tiny_square);
        swept.narrow(axis, has_axis ? rounded + abs(dot(axis, half_axis)) : rounded, direction);
    };
    try_axis(swept.triangles.normal());
    LaneMask moving = swept.left();
    for (int step = 0; step < max_refinements && moving != 0; ++step) {
        const Float8 before = swept.enter;
        try_axis(to_outline<has_axis>(swept.triangles, stepped({0, 0, 0}, before, direction),
                                      half_axis));
        // Once a step is under a tenth of the radius, the next would gain almost nothing.
        moving = swept.left() & ~(swept.enter <= before + input.radius / 10);
    }
    swept.enter.store(travels.data());
    return swept.left();
}

HWY_FLATTEN LaneMask filter_box(const FilterInput& input, const TrianglePacket& packet, float limit,
                                wide::Row& travels)
{
    SweptPacket swept(input, packet, limit);
    if (swept.left() == 0) {
        return 0;
    }
    const Vec3x8 direction = broadcast(input.direction);
    const Vec3x8 normal = swept.triangles.normal();
    swept.narrow(normal, dot(abs(normal), swept.half_size), direction);
    if (swept.left() == 0) {
        return 0;
    }
    const auto try_edge = [&](const Vec3x8& from, const Vec3x8& to,
                              const Vec3x8& opposite) ATRIUM_HWY_LAMBDA {
        const Vec3x8 edge = to - from;
        // The cross product of the edge and one of the box's axes lies in the plane of the other
        // two.
        const auto in_plane = [&](Float8 Vec3x8::*u, Float8 Vec3x8::*v) ATRIUM_HWY_LAMBDA {
            const auto along = [&](const Vec3x8& point) ATRIUM_HWY_LAMBDA {
                return mul_sub(edge.*u, point.*v, edge.*v * point.*u);
            };
            swept.narrow(
                min(along(from), along(opposite)), max(along(from), along(opposite)),
                mul_add(abs(edge.*u), swept.half_size.*v, abs(edge.*v) * swept.half_size.*u),
                along(direction));
        };
        in_plane(&Vec3x8::x, &Vec3x8::y);
        in_plane(&Vec3x8::y, &Vec3x8::z);
        in_plane(&Vec3x8::z, &Vec3x8::x);
    };
    const auto& [a, b, c] = swept.triangles;
    try_edge(a, b, c);
    try_edge(b, c, a);
    try_edge(c, a, b);
    swept.enter.store(travels.data());
    return swept.left();
}

ShapeFilters shape_filters()
{
    return {filter_round<false>, filter_round<true>, filter_box};
}

} // namespace atrium::generic::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace atrium::generic {

HWY_EXPORT(shape_filters);

ShapeFilters ShapeFilters::best()
{
    return HWY_DYNAMIC_DISPATCH(shape_filters)();
}

} // namespace atrium::generic
#endif
