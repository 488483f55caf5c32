// What the writer asks of all of a node's lanes at once, as it edits the top level.

#pragma once

#include <array>

#include "packed_box.hpp"

namespace atrium::bvh {

/// The same as toolkit::padded_bounds.
[[nodiscard]] inline PackedBox leaf_box(const Object& object)
{
    const PackedBox box = PackedBox::of(object.bounds);
    const Float4 position = to_float4(object.position);
    const Float4 reach = simd::max_xyz(simd::max(-box.low, box.high)) +
                         simd::max_xyz(simd::max(-position, position));
    const Float4 margin =
        simd::max_xyz(box.high - box.low) * toolkit::size_margin + reach * toolkit::position_margin;
    return {box.low - margin, box.high + margin};
}

/// One side of the boxes in four lanes, from `first` on.
[[nodiscard]] inline Float4 four_sides(const Node& node, std::size_t side, std::size_t first)
{
    return simd::load<Float4>(&node.planes[side][first]);
}

[[nodiscard]] inline PackedBox lane_box(const Node& node, std::size_t lane)
{
    const Planes& planes = node.planes;
    return {Float4{planes[0][lane], planes[2][lane], planes[4][lane], 0},
            Float4{planes[1][lane], planes[3][lane], planes[5][lane], 0}};
}

inline void set_lane_box(Node& node, std::size_t lane, const PackedBox& box)
{
    for (int axis = 0; axis < 3; ++axis) {
        node.planes[2 * axis][lane] = box.low[axis];
        node.planes[2 * axis + 1][lane] = box.high[axis];
    }
}

[[nodiscard]] inline bool encloses(const PackedBox& outer, const PackedBox& inner)
{
    return simd::all_xyz((outer.low <= inner.low) & (inner.high <= outer.high));
}

[[nodiscard]] inline PackedBox union_of(PackedBox one, const PackedBox& other)
{
    one.extend(other);
    return one;
}

[[nodiscard]] inline PackedBox packed_bounds(const Node& node)
{
    const auto over_lanes = [&](std::size_t side, const auto& pick) {
        const auto folded = [&](std::size_t axis) {
            return pick(four_sides(node, 2 * axis + side, 0), four_sides(node, 2 * axis + side, 4));
        };
        const auto rows = simd::transposed({folded(0), folded(1), folded(2), Float4{}});
        return pick(pick(rows[0], rows[1]), pick(rows[2], rows[3]));
    };
    return {over_lanes(0, [](Float4 a, Float4 b) { return simd::min(a, b); }),
            over_lanes(1, [](Float4 a, Float4 b) { return simd::max(a, b); })};
}

/// A bit for each lane that has no child.
[[nodiscard]] inline std::uint32_t free_lanes(const Node& node)
{
    return simd::lane_bits(simd::load<Int4>(node.children.data()) == 0) |
           simd::lane_bits(simd::load<Int4>(&node.children[4]) == 0) << 4U;
}

/// The number of bits in a set of lanes. For baseline x86-64, std::popcount is a library call.
[[nodiscard]] inline int count_lanes(std::uint32_t lanes)
{
    static constexpr std::array<std::uint8_t, 16> counts{0, 1, 1, 2, 1, 2, 2, 3,
                                                         1, 2, 2, 3, 2, 3, 3, 4};
    return counts[lanes % 16] + counts[lanes / 16];
}

using LaneCosts = std::array<Float4, 2>;

/// Each cost carries its lane in its lowest bits, so the least of them names it.
[[nodiscard]] inline std::uint32_t cheapest_lane(const LaneCosts& costs)
{
    const auto labelled = [](Float4 four, Int4 lanes) {
        return reinterpret_cast<Float4>((reinterpret_cast<Int4>(four) & ~7) | lanes);
    };
    Float4 least =
        simd::min(labelled(costs[0], Int4{0, 1, 2, 3}), labelled(costs[1], Int4{4, 5, 6, 7}));
    least = simd::min(least, ATRIUM_SHUFFLE(least, least, 2, 3, 0, 1));
    least = simd::min(least, ATRIUM_SHUFFLE(least, least, 1, 0, 3, 2));
    return static_cast<std::uint32_t>(reinterpret_cast<Int4>(least)[0] & 7);
}

} // namespace atrium::bvh
