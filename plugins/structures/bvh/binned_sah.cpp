#include "binned_sah.hpp"

#include <algorithm>
#include <bit>

#include <atrium/detail/platform.hpp>

namespace atrium::bvh {
namespace {

constexpr int max_bins = 32;
/// From here down, groups are halved, so that no spread of sizes can make the tree too deep.
constexpr int last_sah_depth = max_depth - 31;
/// A larger group's cut is chosen from about this many of its items.
constexpr std::size_t sample_size = 4096;
/// A leaf is split only if that leaves less than this share of its area, since leaves cost memory.
constexpr float worthwhile_area = 0.6F;

/// Twice its centre, and its longest side. A cut by size keeps a wall's few large triangles from
/// swelling the boxes of the small ones near their middles.
Float4 key_of(const BuildItem& item)
{
    const PackedBox box = item.box();
    return ATRIUM_SHUFFLE(box.low + box.high, simd::max_xyz(box.high - box.low), 0, 1, 2, 4);
}

/// Sorts a group's items into equal slices of each key's range, all at once.
class Binning {
public:
    explicit Binning(const Group& group)
        : count_(static_cast<int>(std::min<std::size_t>(max_bins, 4 + group.items.size() / 2))),
          low_(group.keys.low)
    {
        const Float4 extent = group.keys.high - low_;
        scale_ = extent > 1e-30F ? (static_cast<float>(count_) * 0.999F) / extent : 0;
    }

    [[nodiscard]] int count() const { return count_; }
    [[nodiscard]] Int4 bins_of(const BuildItem& item) const
    {
        return ATRIUM_CONVERT((key_of(item) - low_) * scale_, Int4);
    }

private:
    int count_;
    Float4 low_;
    Float4 scale_{};
};

/// Has no initialisers, so that a small group sets up only the bins that it uses.
struct Bin {
    [[nodiscard]] static Bin empty() { return {PackedBox().low, PackedBox().high, 0}; }

    void add(const PackedBox& box, std::uint32_t items)
    {
        low = simd::min(low, box.low);
        high = simd::max(high, box.high);
        count += items;
    }

    Float4 low;
    Float4 high;
    std::uint32_t count;
};

/// Of each of the four keys.
using Bins = std::array<Bin, 4>;

/// Adds one slice to the side of a cut, and returns what that side costs, for each key.
Float4 absorb(Bins& side, const Bins& slice, std::size_t leaf_size)
{
    std::array<Float4, 4> sizes{};
    for (std::size_t key = 0; key < 4; ++key) {
        side[key].add({slice[key].low, slice[key].high}, slice[key].count);
        sizes[key] = side[key].high - side[key].low;
    }
    const auto along = [&](int axis) {
        return Float4{sizes[0][axis], sizes[1][axis], sizes[2][axis], sizes[3][axis]};
    };
    const auto count = [&](int key) { return static_cast<std::int32_t>(side[key].count); };
    const Int4 counts{count(0), count(1), count(2), count(3)};
    const Int4 leaves =
        (counts + static_cast<std::int32_t>(leaf_size - 1)) >> std::countr_zero(leaf_size);
    const Float4 area = along(0) * along(1) + along(2) * (along(0) + along(1));
    return counts > 0 ? area * ATRIUM_CONVERT(leaves, Float4) : infinity;
}

struct Cut {
    int key = 0;
    /// The first bin of the upper side; zero if no key tells the items apart.
    int bin = 0;
};

Cut cheapest_cut(const Group& group, const Binning& binning, std::size_t leaf_size)
{
    constexpr auto no_items = [] {
        return Bins{Bin::empty(), Bin::empty(), Bin::empty(), Bin::empty()};
    };
    std::array<Bins, max_bins> slices;
    std::fill_n(slices.begin(), binning.count(), no_items());
    const std::size_t stride = group.items.size() / sample_size | 1U;
    for (std::size_t i = 0; i < group.items.size(); i += stride) {
        const Int4 chosen = binning.bins_of(group.items[i]);
        const PackedBox box = group.items[i].box();
        ATRIUM_UNROLL(4)
        for (int key = 0; key < 4; ++key) {
            slices[chosen[key]][key].add(box, 1);
        }
    }

    std::array<Float4, max_bins> upper_costs;
    Bins side = no_items();
    for (int bin = binning.count() - 1; bin > 0; --bin) {
        upper_costs[bin] = absorb(side, slices[bin], leaf_size);
    }
    side = no_items();
    Float4 least = Float4{} + infinity;
    Int4 best{};
    for (int bin = 1; bin < binning.count(); ++bin) {
        const Float4 cost = absorb(side, slices[bin - 1], leaf_size) + upper_costs[bin];
        best = cost < least ? bin : best;
        least = simd::min(cost, least);
    }
    int key = 0;
    for (int other = 1; other < 4; ++other) {
        key = least[other] < least[key] ? other : key;
    }
    return {key, best[key]};
}

/// Reorders a group about its cheapest cut, and returns the size of the lower side.
std::size_t partition(const Group& group, std::size_t leaf_size)
{
    const std::span<BuildItem> items = group.items;
    if (items.size() == 2 || group.depth >= last_sah_depth) {
        return items.size() / 2;
    }
    const Binning binning(group);
    const Cut cut = cheapest_cut(group, binning, leaf_size);
    if (cut.bin == 0) {
        return items.size() / 2;
    }
    // Every item is swapped, since a branch on its side cannot be predicted.
    std::size_t lower = 0;
    for (BuildItem& item : items) {
        const bool is_lower = binning.bins_of(item)[cut.key] < cut.bin;
        std::swap(item, items[lower]);
        lower += static_cast<std::size_t>(is_lower);
    }
    return lower;
}

} // namespace

Group::Group(std::span<BuildItem> members, int levels_above) : items(members), depth(levels_above)
{
    PackedBox boxes;
    PackedBox places;
    for (const BuildItem& item : members) {
        boxes.extend(item.box());
        places.extend({key_of(item), key_of(item)});
    }
    bounds = boxes;
    keys = places;
}

std::array<std::span<BuildItem>, 2> halves_of(const Group& group, std::size_t leaf_size)
{
    const std::size_t lower = partition(group, leaf_size);
    return {group.items.first(lower), group.items.subspan(lower)};
}

std::optional<std::array<Group, 2>> halves_of_leaf(const Group& group, std::size_t leaf_size)
{
    const float worthwhile = worthwhile_area * group.bounds.half_area();
    float area = 0;
    for (const BuildItem& item : group.items) {
        area += item.box().half_area();
    }
    if (group.items.size() == 1 || area >= worthwhile) {
        return {};
    }
    const auto [lower, upper] = halves_of(group, leaf_size);
    const std::array halves{Group(lower, group.depth + 1), Group(upper, group.depth + 1)};
    if (halves[0].bounds.half_area() + halves[1].bounds.half_area() >= worthwhile) {
        return {};
    }
    return halves;
}

} // namespace atrium::bvh
