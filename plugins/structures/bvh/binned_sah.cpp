// Chooses where to split a range of boxes in two, by the binned surface area heuristic (SAH).
//
// A child costs its surface area, plus a price for memory, for each leaf that it needs. Rather than
// try every split, this sorts the items into up to 32 bins and tries the boundaries between those.
// See Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies" (2007). It bins by four
// keys at once, one to a SIMD lane: the centre's x, y and z, and the box's size.
//
// Neither side of a split is ever empty, and no tree gets deeper than max_depth. A split depends
// only on the range's own items, so disjoint ranges may be split on different threads.

#include "binned_sah.hpp"

#include <algorithm>
#include <bit>

#include <atrium/detail/platform.hpp>

namespace atrium::bvh {
namespace {

/// More bins find slightly better splits, and take longer to sweep.
constexpr int max_bins = 32;
/// From this depth on, ranges are split at their middle. That takes at most 31 more levels, so no
/// spread of sizes can make the tree too deep.
constexpr int last_sah_depth = max_depth - 31;
/// In items. A larger range's split is chosen from a sample of about this many, to save time near
/// the root.
constexpr std::size_t sample_size = 4096;

/// An item's four keys: twice its centre, and its longest side. Splitting by size keeps a wall's
/// few large triangles from swelling the boxes of the small ones near their middles.
Float4 key_of(const BuildItem& item)
{
    const PackedBox box = item.box();
    return ATRIUM_SHUFFLE(box.low + box.high, simd::max_xyz(box.high - box.low), 0, 1, 2, 4);
}

/// Divides the span of each key into equal bins, and finds an item's four bins at once.
class Binning {
public:
    explicit Binning(const BuildRange& range)
        : count_(static_cast<int>(std::min<std::size_t>(max_bins, 4 + range.items.size() / 2))),
          low_(range.keys.low)
    {
        const Float4 extent = range.keys.high - low_;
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

/// It has no initialisers, so that a small range sets up only the bins that it uses.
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

/// One bin for each of the four keys.
using Bins = std::array<Bin, 4>;

/// Adds a bin to one side of a split, and returns that side's SAH cost for each key.
Float4 accumulate_bin(Bins& side, const Bins& bin, LeafCost leaf)
{
    std::array<Float4, 4> sizes{};
    for (std::size_t key = 0; key < 4; ++key) {
        side[key].add({bin[key].low, bin[key].high}, bin[key].count);
        sizes[key] = side[key].high - side[key].low;
    }
    const auto along = [&](int axis) {
        return Float4{sizes[0][axis], sizes[1][axis], sizes[2][axis], sizes[3][axis]};
    };
    const auto count = [&](int key) { return static_cast<std::int32_t>(side[key].count); };
    const Int4 counts{count(0), count(1), count(2), count(3)};
    const Int4 leaves =
        (counts + static_cast<std::int32_t>(leaf.size - 1)) >> std::countr_zero(leaf.size);
    const Float4 area = along(0) * along(1) + along(2) * (along(0) + along(1));
    return counts > 0 ? (area + leaf.price) * ATRIUM_CONVERT(leaves, Float4) : infinity;
}

struct BinSplit {
    int key = 0;
    /// The first bin of the upper side; zero if no key tells the items apart.
    int bin = 0;
};

BinSplit cheapest_split(const BuildRange& range, const Binning& binning, LeafCost leaf)
{
    constexpr auto no_items = [] {
        return Bins{Bin::empty(), Bin::empty(), Bin::empty(), Bin::empty()};
    };
    std::array<Bins, max_bins> bins;
    std::fill_n(bins.begin(), binning.count(), no_items());
    const std::size_t stride = range.items.size() / sample_size | 1U;
    for (std::size_t i = 0; i < range.items.size(); i += stride) {
        const Int4 chosen = binning.bins_of(range.items[i]);
        const PackedBox box = range.items[i].box();
        ATRIUM_UNROLL(4)
        for (int key = 0; key < 4; ++key) {
            bins[chosen[key]][key].add(box, 1);
        }
    }

    std::array<Float4, max_bins> upper_costs;
    Bins side = no_items();
    for (int bin = binning.count() - 1; bin > 0; --bin) {
        upper_costs[bin] = accumulate_bin(side, bins[bin], leaf);
    }
    side = no_items();
    Float4 least = Float4{} + infinity;
    Int4 best{};
    for (int bin = 1; bin < binning.count(); ++bin) {
        const Float4 cost = accumulate_bin(side, bins[bin - 1], leaf) + upper_costs[bin];
        best = cost < least ? bin : best;
        least = simd::min(cost, least);
    }
    int key = 0;
    for (int other = 1; other < 4; ++other) {
        key = least[other] < least[key] ? other : key;
    }
    return {key, best[key]};
}

/// Partitions a range at its cheapest split, and returns the size of the lower side.
std::size_t partition(const BuildRange& range, LeafCost leaf)
{
    const std::span<BuildItem> items = range.items;
    if (items.size() == 2 || range.depth >= last_sah_depth) {
        return items.size() / 2;
    }
    const Binning binning(range);
    // A price far above the range's area would round the areas away.
    leaf.price = std::min(leaf.price, range.bounds.half_area());
    const BinSplit split = cheapest_split(range, binning, leaf);
    if (split.bin == 0) {
        return items.size() / 2;
    }
    // Every item is swapped, since a branch on its side cannot be predicted.
    std::size_t lower = 0;
    for (BuildItem& item : items) {
        const bool is_lower = binning.bins_of(item)[split.key] < split.bin;
        std::swap(item, items[lower]);
        lower += static_cast<std::size_t>(is_lower);
    }
    return lower;
}

} // namespace

BuildRange::BuildRange(std::span<BuildItem> members, int levels_above)
    : items(members), depth(levels_above)
{
    PackedBox boxes;
    PackedBox key_bounds;
    for (const BuildItem& item : members) {
        boxes.extend(item.box());
        key_bounds.extend({key_of(item), key_of(item)});
    }
    bounds = boxes;
    keys = key_bounds;
}

float mean_half_area(std::span<const BuildItem> items)
{
    double total = 0;
    for (const BuildItem& item : items) {
        total += item.box().half_area();
    }
    return static_cast<float>(total / static_cast<double>(items.size()));
}

std::array<std::span<BuildItem>, 2> split_range(const BuildRange& range, LeafCost leaf)
{
    const std::size_t lower = partition(range, leaf);
    ATRIUM_ASSERT(lower > 0 && lower < range.items.size());
    return {range.items.first(lower), range.items.subspan(lower)};
}

std::optional<std::array<BuildRange, 2>> split_leaf(const BuildRange& range, LeafCost leaf)
{
    const float worthwhile = range.bounds.half_area() - leaf.price;
    float area = 0;
    for (const BuildItem& item : range.items) {
        area += item.box().half_area();
    }
    if (range.items.size() == 1 || area >= worthwhile) {
        return {};
    }
    const auto [lower, upper] = split_range(range, leaf);
    const std::array halves{BuildRange(lower, range.depth + 1), BuildRange(upper, range.depth + 1)};
    if (halves[0].bounds.half_area() + halves[1].bounds.half_area() >= worthwhile) {
        return {};
    }
    return halves;
}

} // namespace atrium::bvh
