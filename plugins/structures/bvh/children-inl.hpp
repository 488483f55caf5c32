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

/// For each LaneMask, its lanes in order.
inline constexpr auto lanes_in_order = [] {
    std::array<std::array<std::uint8_t, width>, all_lanes + 1> table{};
    for (LaneMask set = 0; set <= all_lanes; ++set) {
        for (std::size_t lane = 0, count = 0; lane < width; ++lane) {
            table[set][count] = static_cast<std::uint8_t>(lane);
            count += set >> lane & 1U;
        }
    }
    return table;
}();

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
        const auto order = hn::PromoteTo(
            tag, hn::LoadU(hn::Rebind<std::uint8_t, Words>(), lanes_in_order[chosen].data()));
        const auto children = hn::LoadU(tag, reinterpret_cast<const std::int32_t*>(from));
        hn::StoreU(hn::Or(hn::TableLookupLanes(children, hn::IndicesFromVec(tag, order)),
                          hn::Set(tag, label)),
                   tag, reinterpret_cast<std::int32_t*>(to));
    } else {
        while (chosen != 0) {
            *to++ = from[take_first(chosen)] | label;
        }
    }
    return count;
}

/// Like list_children, for the children that a probe touches. It lists nodes and leaves apart.
template <class Words = WordTag>
HWY_INLINE std::pair<std::size_t, std::size_t>
split_children(const Node& node, const SlabHits& hits, std::uint32_t* inner, std::uint32_t* leaves,
               std::uint32_t label = 0)
{
    if constexpr (const Words tag; compresses_at_once && hn::MaxLanes(Words()) == width) {
        // The masks stay in their registers, since the next node waits for this list.
        const auto children =
            hn::Or(hn::LoadU(tag, reinterpret_cast<const std::int32_t*>(node.children.data())),
                   hn::Set(tag, label));
        const auto touched = hn::RebindMask(tag, hn::Le(hits.enter.parts[0], hits.leave.parts[0]));
        const auto list = [&](auto kind, std::uint32_t* to) ATRIUM_HWY_LAMBDA {
            const auto chosen = hn::And(touched, kind);
            hn::StoreU(hn::Compress(children, chosen), tag, reinterpret_cast<std::int32_t*>(to));
            return static_cast<std::size_t>(std::popcount(bits_of(tag, chosen)));
        };
        return {list(hn::Gt(children, hn::Set(tag, -1)), inner),
                list(hn::Lt(children, hn::Zero(tag)), leaves)};
    } else {
        const LaneMask touched = hits.touched();
        const LaneMask ends = top_bits(node.children.data());
        return {list_children(node.children.data(), touched & ~ends, inner, label),
                list_children(node.children.data(), touched & ends, leaves, label)};
    }
}

/// The lanes of eight words that are greater than a bound, as signed numbers.
HWY_INLINE LaneMask keys_above(const std::uint32_t* keys, hn::Vec<WordTag> bound)
{
    LaneMask set = 0;
    for (std::size_t first = 0; first < width; first += lanes) {
        const auto some = hn::LoadU(WordTag(), reinterpret_cast<const std::int32_t*>(keys + first));
        set |= bits_of(WordTag(), hn::Gt(some, bound)) << first;
    }
    return set;
}

/// The children of a node that a probe touches, with the nearest told apart. Sorting the others
/// would cost more than it saves.
///
/// A child's key is the bits of its distance, which sort as it does, with its lane in the lowest
/// three. Among boxes that the probe starts in, the last has the largest faces, so that counts as
/// the nearest.
struct TouchedChildren {
    static constexpr std::uint32_t lane_bits = width - 1;

    /// No `enter` may be negative.
    HWY_INLINE explicit TouchedChildren(const SlabHits& hits)
    {
        const hn::RebindToUnsigned<Tag> tag;
        static constexpr std::array<std::uint32_t, width> reversed_lanes{7, 6, 5, 4, 3, 2, 1, 0};
        auto least = hn::Zero(tag);
        for (std::size_t i = 0; i < chunks; ++i) {
            const auto enter = hits.enter.parts[i];
            const auto named = hn::OrAnd(hn::LoadU(tag, &reversed_lanes[i * lanes]),
                                         hn::BitCast(tag, enter), hn::Set(tag, ~lane_bits));
            const auto touched = hn::VecFromMask(Tag(), hn::Le(enter, hits.leave.parts[i]));
            const auto some = hn::Or(named, hn::Not(hn::BitCast(tag, touched)));
            hn::StoreU(some, tag, &keys[i * lanes]);
            least = i == 0 ? some : hn::Min(least, some);
        }
        least = hn::MinOfLanes(tag, least);
        nearest = hn::GetLane(least);
        others = keys_above(keys.data(), hn::BitCast(WordTag(), least));
    }

    [[nodiscard]] HWY_INLINE std::size_t nearest_lane() const { return ~nearest & lane_bits; }

    std::array<std::uint32_t, width> keys;
    /// The least key, which has all its bits set if no child is touched.
    std::uint32_t nearest;
    LaneMask others;
};

[[nodiscard]] HWY_INLINE LaneMask first_lanes(std::size_t count)
{
    return (1U << std::min(count, width)) - 1;
}

/// Drops from a list of children and their keys those that lie beyond a distance, and
/// returns how many are left. It may touch seven entries past the end.
HWY_INLINE std::size_t keep_within(std::uint32_t* children, std::uint32_t* keys, std::size_t count,
                                   float distance)
{
    // Adding zero turns -0 into 0.
    const auto last_key = hn::Set(WordTag(), std::bit_cast<std::uint32_t>(distance + 0.0F) |
                                                 TouchedChildren::lane_bits);
    std::size_t kept = 0;
    std::size_t first = 0;
    do {
        const LaneMask live = first_lanes(count - first) & ~keys_above(keys + first, last_key);
        list_children(children + first, live, children + kept);
        kept += list_children(keys + first, live, keys + kept);
        first += width;
    } while (first < count);
    return kept;
}

} // namespace atrium::bvh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
