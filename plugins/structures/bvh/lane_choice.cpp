// The inner loop of insertion into the top level: the surface area that a box would add to each of
// a node's eight lanes. It has no branch, so the processor overlaps the work of several objects.

#include "lane_choice.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lane_choice.cpp"
#include <hwy/foreach_target.h>

#include <atrium/toolkit/internal/float8-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

using namespace wide::HWY_NAMESPACE;

/// Of several lanes that contain a box, the one in which it is most central costs least, so
/// siblings that overlap draw apart. The weight is small enough only to break such ties.
constexpr float offset_weight = 2e-3F;

HWY_INLINE Float8 half_areas(const std::array<Float8, 3>& size)
{
    return size[0] * size[1] + size[2] * (size[0] + size[1]);
}

HWY_INLINE Float8 zero_for_leaves(const Node& node, Float8 values)
{
    const auto* const children = reinterpret_cast<const std::int32_t*>(node.children.data());
    for (std::size_t i = 0; i < chunks; ++i) {
        const auto leaves = hn::Lt(hn::LoadU(WordTag(), children + i * lanes), hn::Zero(WordTag()));
        values.parts[i] = hn::IfThenZeroElse(hn::RebindMask(Tag(), leaves), values.parts[i]);
    }
    return values;
}

HWY_FLATTEN void choose_each_lane(const Node* nodes, std::span<const BuildItem> arrivals,
                                  std::span<const Descent> descents, std::span<LaneChoice> choices)
{
    for (std::size_t i = 0; i < descents.size(); ++i) {
        const Node& node = nodes[descents[i].node];
        const BuildItem& item = arrivals[descents[i].arrival];
        std::array<Float8, 3> size;
        std::array<Float8, 3> merged;
        std::array<Float8, 3> excess;
        Float8 offset = 0.0F;
        ATRIUM_UNROLL(3)
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const Float8 low = Float8::load(node.planes[2 * axis].data());
            const Float8 high = Float8::load(node.planes[2 * axis + 1].data());
            const Float8 item_low = item.low(axis);
            const Float8 item_high = item.high(axis);
            size[axis] = high - low;
            merged[axis] = max(high, item_high) - min(low, item_low);
            excess[axis] = max(low - item_low, item_high - high);
            const Float8 apart = (low + high) - (item_low + item_high);
            offset = offset + apart * apart;
        }
        // Pairing with a leaf makes a new node, so all of the merged area is added.
        const Float8 costs =
            offset * offset_weight + half_areas(merged) - zero_for_leaves(node, half_areas(size));
        costs.store(choices[i].costs.data());
        choices[i].cheapest = std::countr_zero(costs <= least_lane(costs));
        choices[i].enclosing = max(excess[0], excess[1], excess[2]) <= 0.0F;
    }
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace atrium::bvh {

HWY_EXPORT(choose_each_lane);

void choose_lanes(const Node* nodes, std::span<const BuildItem> arrivals,
                  std::span<const Descent> descents, std::span<LaneChoice> choices)
{
    HWY_DYNAMIC_DISPATCH(choose_each_lane)(nodes, arrivals, descents, choices);
}

} // namespace atrium::bvh
#endif
