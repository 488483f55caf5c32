#include "sah_builder.hpp"

#include <algorithm>
#include <bit>

namespace atrium::bvh {
namespace {

constexpr int max_bins = 32;
/// From here down, groups are halved, so that no spread of sizes can make the tree too deep.
constexpr int last_sah_depth = 20;
/// A leaf is split only if that leaves less than this share of its area, since leaves cost memory.
constexpr float worthwhile_area = 0.6F;

float area_of(const PackedBox& box)
{
    const Eigen::Array4f size = box.high - box.low;
    return size[0] * size[1] + size[2] * (size[0] + size[1]);
}

/// Twice the centre.
Eigen::Array4f centre_of(const BuildItem& item)
{
    return item.box.low + item.box.high;
}

struct Group {
    Group() = default;
    explicit Group(std::span<BuildItem> members) : items(members)
    {
        for (const BuildItem& item : items) {
            bounds.extend(item.box);
            centres.low = centres.low.min(centre_of(item));
            centres.high = centres.high.max(centre_of(item));
        }
    }

    std::span<BuildItem> items;
    PackedBox bounds;
    PackedBox centres;
};

/// Sorts a group's items into equal slices of their centres' range, along all axes at once.
class Binning {
public:
    explicit Binning(const Group& group)
        : count_(static_cast<int>(std::min<std::size_t>(max_bins, 4 + group.items.size() / 4))),
          low_(group.centres.low)
    {
        const Eigen::Array4f extent = group.centres.high - low_;
        scale_ = (extent > 1e-30F).select((static_cast<float>(count_) * 0.999F) / extent, 0.0F);
    }

    [[nodiscard]] int count() const { return count_; }
    [[nodiscard]] Eigen::Array4i bins_of(const BuildItem& item) const
    {
        return ((centre_of(item) - low_) * scale_).cast<int>();
    }

private:
    int count_;
    Eigen::Array4f low_;
    Eigen::Array4f scale_;
};

class Builder {
public:
    Builder(std::size_t leaf_size, FunctionRef<std::uint32_t(std::span<const BuildItem>)> make_leaf)
        : leaf_size_(leaf_size), make_leaf_(make_leaf)
    {
    }

    std::vector<Node> build(std::span<BuildItem> items)
    {
        add_node(Group(items), 0);
        nodes_.shrink_to_fit();
        return std::move(nodes_);
    }

private:
    struct Bin {
        PackedBox bounds;
        std::size_t count = 0;
    };
    struct Cut {
        float cost = infinity;
        int axis = 0;
        /// The first bin of the upper side.
        int bin = 0;
    };

    /// Splits the largest group until there are enough to fill a node.
    std::uint32_t add_node(const Group& whole, int depth)
    {
        const bool by_area = depth < last_sah_depth;
        const auto urgency = [&](const Group& group) {
            const auto count = static_cast<float>(group.items.size());
            const float size = by_area ? area_of(group.bounds) : count;
            return group.items.size() > leaf_size_ ? size : -1.0F;
        };
        std::array<Group, width> groups{whole};
        std::size_t count = whole.items.empty() ? 0 : 1;
        while (count > 0 && count < width) {
            Group& largest = *std::ranges::max_element(std::span(groups).first(count), {}, urgency);
            if (largest.items.size() <= leaf_size_) {
                break;
            }
            const std::size_t lower = by_area ? partition(largest) : largest.items.size() / 2;
            groups[count++] = Group(largest.items.subspan(lower));
            largest = Group(largest.items.first(lower));
        }

        count = split_loose_leaves(groups, count);

        const auto index = static_cast<std::uint32_t>(nodes_.size());
        nodes_.emplace_back();
        for (std::size_t place = 0; place < count; ++place) {
            const Group& group = groups[place];
            const std::uint32_t child = group.items.size() <= leaf_size_
                                            ? leaf_bit | make_leaf_(group.items)
                                            : add_node(group, depth + 1);
            nodes_[index].children[place] = child;
            nodes_[index].set_box(place, group.bounds.unpacked());
        }
        return index;
    }

    /// A node's spare places cost nothing to test, so they go to leaves that are mostly empty
    /// space.
    std::size_t split_loose_leaves(std::array<Group, width>& groups, std::size_t count)
    {
        for (std::size_t place = 0; place < count && count < width;) {
            Group& leaf = groups[place];
            if (leaf.items.size() > 1) {
                const std::size_t cut = partition(leaf);
                const Group lower(leaf.items.first(cut));
                const Group upper(leaf.items.subspan(cut));
                if (area_of(lower.bounds) + area_of(upper.bounds) <
                    worthwhile_area * area_of(leaf.bounds)) {
                    leaf = lower;
                    groups[count++] = upper;
                    continue;
                }
            }
            ++place;
        }
        return count;
    }

    /// Reorders a group about its cheapest cut, and returns the size of the lower side.
    std::size_t partition(const Group& group)
    {
        const Binning binning(group);
        for (auto& row : bins_) {
            std::fill_n(row.begin(), binning.count(), Bin{});
        }
        for (const BuildItem& item : group.items) {
            const Eigen::Array4i chosen = binning.bins_of(item);
            for (int axis = 0; axis < 3; ++axis) {
                Bin& bin = bins_[axis][chosen[axis]];
                bin.bounds.extend(item.box);
                ++bin.count;
            }
        }
        Cut best;
        for (int axis = 0; axis < 3; ++axis) {
            consider(axis, binning.count(), best);
        }
        if (best.bin == 0) {
            // All have one centre.
            return group.items.size() / 2;
        }
        const auto upper = std::ranges::partition(group.items, [&](const BuildItem& item) {
            return binning.bins_of(item)[best.axis] < best.bin;
        });
        return group.items.size() - upper.size();
    }

    void consider(int axis, int bin_count, Cut& best) const
    {
        const int shift = std::countr_zero(leaf_size_);
        const auto absorb = [&](Bin& side, int bin) {
            side.bounds.extend(bins_[axis][bin].bounds);
            side.count += bins_[axis][bin].count;
            const auto leaves = static_cast<float>((side.count + leaf_size_ - 1) >> shift);
            return side.count == 0 ? infinity : area_of(side.bounds) * leaves;
        };
        std::array<float, max_bins> upper_costs{};
        Bin upper;
        for (int bin = bin_count - 1; bin > 0; --bin) {
            upper_costs[bin] = absorb(upper, bin);
        }
        Bin lower;
        for (int bin = 1; bin < bin_count; ++bin) {
            if (const float cost = absorb(lower, bin - 1) + upper_costs[bin]; cost < best.cost) {
                best = {cost, axis, bin};
            }
        }
    }

    std::size_t leaf_size_;
    FunctionRef<std::uint32_t(std::span<const BuildItem>)> make_leaf_;
    std::vector<Node> nodes_;
    std::array<std::array<Bin, max_bins>, 3> bins_;
};

} // namespace

std::vector<Node> build_tree(std::span<BuildItem> items, std::size_t leaf_size,
                             FunctionRef<std::uint32_t(std::span<const BuildItem>)> make_leaf)
{
    return Builder(leaf_size, make_leaf).build(items);
}

} // namespace atrium::bvh
