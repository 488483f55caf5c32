#pragma once

#include <span>
#include <vector>

#include <atrium/container.hpp>

#include "packed_box.hpp"

namespace atrium::bvh {

/// A box with two numbers of its owner's, which ride in the spare lanes.
class BuildItem {
public:
    // NOLINTNEXTLINE(modernize-use-equals-default): a large array is not filled twice.
    BuildItem() {}
    BuildItem(const PackedBox& box, std::uint32_t first, std::uint32_t second = 0)
        : low_(reinterpret_cast<AxisBits>(box.low)), high_(reinterpret_cast<AxisBits>(box.high))
    {
        low_[3] = static_cast<std::int32_t>(first);
        high_[3] = static_cast<std::int32_t>(second);
    }

    [[nodiscard]] PackedBox box() const
    {
        constexpr AxisBits axes{-1, -1, -1, 0};
        return {reinterpret_cast<Axes>(low_ & axes), reinterpret_cast<Axes>(high_ & axes)};
    }
    [[nodiscard]] std::uint32_t first() const { return low_[3]; }
    [[nodiscard]] std::uint32_t second() const { return high_[3]; }

private:
    AxisBits low_;
    AxisBits high_;
};

/// Items that lie side by side in their array.
struct Group {
    explicit Group(std::span<BuildItem> members);

    PackedBox bounds;
    /// Of the places by which its items are sorted.
    PackedBox keys;
    std::span<BuildItem> items;
    /// In the binary tree. The upper half comes next; zero if it is not split.
    std::uint32_t lower_half = 0;
    int depth = 0;
};

/// Splits groups in two by the surface area heuristic, in which a leaf of up to `leaf_size` items
/// costs the same however full it is. It leaves those that `is_deferred` accepts, and those that
/// fit a leaf and fill its box. A parent comes before its halves. `workers` may be null.
[[nodiscard]] std::vector<Group> binary_tree(const Group& root, std::size_t leaf_size,
                                             FunctionRef<bool(const Group&)> is_deferred,
                                             Workers* workers);

} // namespace atrium::bvh
