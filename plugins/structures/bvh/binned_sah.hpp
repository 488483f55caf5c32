#pragma once

#include <array>
#include <bit>
#include <optional>
#include <span>

#include "packed_box.hpp"

namespace atrium::bvh {

/// A box to build a tree over. The caller's two numbers say what it is, and are kept in its spare
/// lanes.
class BuildItem {
public:
    // NOLINTNEXTLINE(modernize-use-equals-default): a large array is not filled twice.
    BuildItem() {}
    BuildItem(const PackedBox& box, std::uint32_t first, std::uint32_t second = 0)
        : low_(reinterpret_cast<Int4>(box.low)), high_(reinterpret_cast<Int4>(box.high))
    {
        low_[3] = static_cast<std::int32_t>(first);
        high_[3] = static_cast<std::int32_t>(second);
    }

    [[nodiscard]] PackedBox box() const
    {
        constexpr Int4 axes{-1, -1, -1, 0};
        return {reinterpret_cast<Float4>(low_ & axes), reinterpret_cast<Float4>(high_ & axes)};
    }
    [[nodiscard]] float low(std::size_t axis) const { return std::bit_cast<float>(low_[axis]); }
    [[nodiscard]] float high(std::size_t axis) const { return std::bit_cast<float>(high_[axis]); }
    [[nodiscard]] std::uint32_t first() const { return low_[3]; }
    [[nodiscard]] std::uint32_t second() const { return high_[3]; }

private:
    Int4 low_;
    Int4 high_;
};

/// A run of the array of items, which becomes one subtree.
struct BuildRange {
    BuildRange(std::span<BuildItem> members, int levels_above);

    PackedBox bounds;
    /// The bounds of its items' sort keys.
    PackedBox keys;
    std::span<BuildItem> items;
    int depth;
};

/// A leaf costs the same however full it is.
struct LeafCost {
    /// The most items that one holds. It is a power of two.
    std::size_t size;
    /// The half area that its memory is worth.
    float price;
};

/// Reorders a range of two or more items and splits it in two, by the surface area heuristic.
[[nodiscard]] std::array<std::span<BuildItem>, 2> split_range(const BuildRange& range,
                                                              LeafCost leaf);

/// Like split_range, for a range that would fit in one leaf. It returns nothing unless a split
/// would save a leaf's price.
[[nodiscard]] std::optional<std::array<BuildRange, 2>> split_leaf(const BuildRange& range,
                                                                  LeafCost leaf);

/// The mean of the half areas of one or more items.
[[nodiscard]] float mean_half_area(std::span<const BuildItem> items);

} // namespace atrium::bvh
