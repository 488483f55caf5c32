// Compacts the chosen lanes of a node into a list, without a branch where one vector holds all
// eight. Each function may write eight entries, and returns how many of them are valid.
#if defined(ATRIUM_BVH_CHILDREN) == defined(HWY_TARGET_TOGGLE)
#ifdef ATRIUM_BVH_CHILDREN
#undef ATRIUM_BVH_CHILDREN
#else
#define ATRIUM_BVH_CHILDREN
#endif

#include <algorithm>

#include "intersect-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace atrium::bvh::HWY_NAMESPACE {

/// Only AVX-512 has an instruction for it. Elsewhere a table is faster than Highway's Compress.
inline constexpr bool compresses_at_once = HWY_TARGET == HWY_AVX3;

/// For each LaneMask, its lanes in order, four bits each.
inline constexpr auto lanes_in_order = [] {
    std::array<std::int32_t, all_lanes + 1> table{};
    for (LaneMask set = 0; set <= all_lanes; ++set) {
        for (int lane = width; lane-- > 0;) {
            table[set] = (set >> lane & 1U) != 0 ? table[set] << 4 | lane : table[set];
        }
    }
    return table;
}();

template <class Words, class Order>
HWY_INLINE void store_children(Words tag, const std::uint32_t* from, Order order, std::uint32_t* to,
                               std::uint32_t label)
{
    const auto children = hn::LoadU(tag, reinterpret_cast<const std::int32_t*>(from));
    const auto indices = hn::IndicesFromVec(tag, hn::And(order, hn::Set(tag, width - 1)));
    hn::StoreU(hn::Or(hn::TableLookupLanes(children, indices), hn::Set(tag, label)), tag,
               reinterpret_cast<std::int32_t*>(to));
}

/// Lists the chosen words of `from` in order, with the bits of `label` set in each.
template <class Words = WordTag>
HWY_INLINE std::size_t list_children(const std::uint32_t* from, LaneMask chosen, std::uint32_t* to,
                                     std::uint32_t label = 0)
{
    const auto count = static_cast<std::size_t>(std::popcount(chosen));
    if constexpr (const Words tag; compresses_at_once && hn::MaxLanes(Words()) == width) {
        const auto children = hn::LoadU(tag, reinterpret_cast<const std::int32_t*>(from));
        hn::StoreU(hn::Or(hn::Compress(children, mask_of(tag, chosen)), hn::Set(tag, label)), tag,
                   reinterpret_cast<std::int32_t*>(to));
    } else if constexpr (hn::MaxLanes(Words()) == width) {
        const hn::RebindToUnsigned<Words> bits;
        const auto order = hn::Shr(hn::BitCast(bits, hn::Set(tag, lanes_in_order[chosen])),
                                   hn::ShiftLeft<2>(hn::Iota(bits, 0)));
        store_children(tag, from, hn::BitCast(tag, order), to, label);
    } else {
        while (chosen != 0) {
            *to++ = from[take_first(chosen)] | label;
        }
    }
    return count;
}

/// Sorts eight keys, the greatest first, with Batcher's bitonic network.
template <class Words, class Keys>
HWY_INLINE Keys descending(Words tag, Keys keys)
{
    const hn::RepartitionToWide<Words> twos;
    const auto by_ones = [&]() HWY_ATTR {
        const Keys other = Shuffle2301(keys);
        keys = hn::OddEven(hn::Min(keys, other), hn::Max(keys, other));
    };
    const auto by_twos = [&](Keys other) HWY_ATTR {
        keys = hn::BitCast(tag, hn::OddEven(hn::BitCast(twos, hn::Min(keys, other)),
                                            hn::BitCast(twos, hn::Max(keys, other))));
    };
    by_ones();
    by_twos(Shuffle0123(keys));
    by_ones();
    const Keys reversed = hn::Reverse(tag, keys);
    keys = ConcatUpperLower(tag, hn::Min(keys, reversed), hn::Max(keys, reversed));
    by_twos(Shuffle1032(keys));
    by_ones();
    return keys;
}

/// Lists the children with `enter <= leave`, the farthest first. Each gets its `enter` as its
/// distance, perhaps rounded down. No `enter` may be negative.
template <class Words = WordTag>
HWY_INLINE std::size_t list_far_to_near(const Node& node, Float8 enter, Float8 leave,
                                        std::uint32_t* children, float* distances,
                                        std::uint32_t label)
{
    // A positive float's bits sort as it does, and its lowest three make room for the lane. Among
    // boxes that the ray starts in, the last has the largest faces, so that counts as the nearest.
    constexpr std::int32_t distance_bits = 0x7FFFFFF8;
    LaneMask chosen = enter <= leave;
    const auto count = static_cast<std::size_t>(std::popcount(chosen));
    if constexpr (const Words tag; hn::MaxLanes(Words()) == width) {
        const auto named = hn::OrAnd(hn::Reverse(tag, hn::Iota(tag, 0)),
                                     hn::BitCast(tag, enter.parts[0]), hn::Set(tag, distance_bits));
        const auto is_chosen = hn::RebindMask(tag, hn::Le(enter.parts[0], leave.parts[0]));
        const auto keys = descending(tag, hn::IfThenElse(is_chosen, named, hn::Set(tag, -1)));
        store_children(tag, node.children.data(), hn::Not(keys), children, label);
        hn::StoreU(hn::BitCast(Tag(), hn::And(keys, hn::Set(tag, distance_bits))), Tag(),
                   distances);
    } else {
        const Row row = enter.row();
        for (std::size_t listed = 0; chosen != 0; ++listed) {
            const std::size_t lane = take_first(chosen);
            std::size_t at = listed;
            for (; at > 0 && distances[at - 1] < row[lane]; --at) {
                distances[at] = distances[at - 1];
                children[at] = children[at - 1];
            }
            distances[at] = row[lane];
            children[at] = node.children[lane] | label;
        }
    }
    return count;
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
