#include "wide_tree.hpp"

#include <algorithm>

namespace atrium::bvh {
namespace {

/// What testing a leaf costs, in tests of a node.
constexpr float leaf_cost = 1.3F;
/// A large tree's branches of these sizes are jobs of their own, which fit a core's cache.
constexpr std::size_t least_branch = 256;
constexpr std::size_t most_branch = 4096;

/// Chooses the wide nodes that make a binary tree cheapest, by the dynamic programme of Ylitie,
/// Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs".
class Collapse {
public:
    Collapse(const std::vector<Group>& groups, std::size_t leaf_size)
        : groups_(groups), leaf_size_(leaf_size), plans_(groups.size())
    {
        for (std::size_t index = groups.size(); index-- > 0;) {
            plan(index);
        }
        if (groups.front().items.empty()) {
            nodes.emplace_back();
        } else {
            add_node(0);
        }
    }

    std::vector<Node> nodes;
    std::vector<const Group*> leaves;

private:
    /// By the number of a node's places that a group may take, less one.
    struct Plan {
        std::array<float, width> costs;
        /// How many of those go to its lower half; zero if it stays in one.
        std::array<std::uint8_t, width> lower_places{};
        /// The same, in a node of its own.
        std::uint8_t own_lower_places = 0;
    };

    void plan(std::size_t index)
    {
        const Group& group = groups_[index];
        Plan& chosen = plans_[index];
        const float area = group.bounds.half_area();
        if (group.lower_half == 0) {
            chosen.costs.fill(area * leaf_cost);
            return;
        }
        const auto& lower = plans_[group.lower_half].costs;
        const auto& upper = plans_[group.lower_half + 1].costs;
        for (std::size_t last = 1; last < width; ++last) {
            float least = infinity;
            std::size_t best = 0;
            for (std::size_t split = 0; split < last; ++split) {
                const float cost = lower[split] + upper[last - 1 - split];
                best = cost < least ? split : best;
                least = std::min(cost, least);
            }
            chosen.costs[last] = least;
            chosen.lower_places[last] = static_cast<std::uint8_t>(best + 1);
        }
        chosen.own_lower_places = chosen.lower_places.back();
        chosen.costs[0] = fits_a_leaf(group) ? area * leaf_cost : area + chosen.costs.back();
        for (std::size_t last = 1; last < width; ++last) {
            if (chosen.costs[0] < chosen.costs[last]) {
                chosen.costs[last] = chosen.costs[0];
                chosen.lower_places[last] = 0;
            }
        }
    }

    [[nodiscard]] bool fits_a_leaf(const Group& group) const
    {
        return group.lower_half == 0 || group.items.size() <= leaf_size_;
    }

    struct Children {
        std::array<std::uint32_t, width> groups{};
        std::size_t count = 0;
    };

    void spread(std::uint32_t index, std::size_t places, std::size_t lower_places,
                Children& children) const
    {
        if (lower_places == 0) {
            children.groups[children.count++] = index;
            return;
        }
        const std::uint32_t lower = groups_[index].lower_half;
        for (const auto& [half, share] :
             {std::pair(lower, lower_places), std::pair(lower + 1, places - lower_places)}) {
            spread(half, share, plans_[half].lower_places[share - 1], children);
        }
    }

    std::uint32_t add_node(std::uint32_t index)
    {
        Children children;
        spread(index, width, plans_[index].own_lower_places, children);
        const auto node = static_cast<std::uint32_t>(nodes.size());
        nodes.emplace_back();
        for (std::size_t place = 0; place < children.count; ++place) {
            const Group& group = groups_[children.groups[place]];
            std::uint32_t child = leaf_bit | static_cast<std::uint32_t>(leaves.size());
            if (fits_a_leaf(group)) {
                leaves.push_back(&group);
            } else {
                child = add_node(children.groups[place]);
            }
            nodes[node].children[place] = child;
            nodes[node].set_box(place, group.bounds.unpacked());
        }
        return node;
    }

    const std::vector<Group>& groups_;
    std::size_t leaf_size_;
    std::vector<Plan> plans_;
};

WideTree whole_tree(const Group& root, std::size_t leaf_size)
{
    const auto groups = binary_tree(
        root, leaf_size, [](const Group& /*group*/) { return false; }, nullptr);
    Collapse collapsed(groups, leaf_size);
    WideTree tree{std::move(collapsed.nodes), {}};
    tree.nodes.shrink_to_fit();
    tree.leaves.reserve(collapsed.leaves.size());
    for (const Group* leaf : collapsed.leaves) {
        tree.leaves.emplace_back(leaf->items);
    }
    return tree;
}

/// Puts each of a trunk's leaves that has a branch in its place.
WideTree graft(const Collapse& trunk, const std::vector<WideTree>& branches)
{
    WideTree tree;
    std::size_t node_count = trunk.nodes.size();
    std::size_t leaf_count = branches.size();
    for (const WideTree& branch : branches) {
        node_count += branch.nodes.size();
        leaf_count += branch.leaves.size();
    }
    tree.nodes.reserve(node_count);
    tree.leaves.reserve(leaf_count);
    tree.nodes.insert(tree.nodes.end(), trunk.nodes.begin(), trunk.nodes.end());

    const auto attach = [&](std::uint32_t index) {
        const WideTree& branch = branches[index];
        const auto first_node = static_cast<std::uint32_t>(tree.nodes.size());
        const auto first_leaf = static_cast<std::uint32_t>(tree.leaves.size());
        if (branch.nodes.empty()) {
            tree.leaves.emplace_back(trunk.leaves[index]->items);
            return leaf_bit | first_leaf;
        }
        tree.leaves.insert(tree.leaves.end(), branch.leaves.begin(), branch.leaves.end());
        for (const Node& node : branch.nodes) {
            for (std::uint32_t& child : tree.nodes.emplace_back(node).children) {
                const std::uint32_t shift = is_leaf(child) ? first_leaf : first_node;
                child += child == no_child ? 0 : shift;
            }
        }
        return first_node;
    };
    for (std::size_t node = 0; node < trunk.nodes.size(); ++node) {
        for (std::uint32_t& child : tree.nodes[node].children) {
            child = is_leaf(child) ? attach(index_of(child)) : child;
        }
    }
    return tree;
}

} // namespace

WideTree wide_tree(std::span<BuildItem> items, std::size_t leaf_size, Workers* workers)
{
    if (items.size() <= most_branch || workers == nullptr) {
        return whole_tree(Group(items), leaf_size);
    }
    const auto is_branch = [](const Group& group) {
        return group.items.size() >= least_branch && group.items.size() <= most_branch;
    };
    const auto groups = binary_tree(Group(items), leaf_size, is_branch, workers);
    const Collapse trunk(groups, leaf_size);
    std::vector<WideTree> branches(trunk.leaves.size());
    workers->share(branches.size(), [&](std::size_t i) {
        if (is_branch(*trunk.leaves[i])) {
            branches[i] = whole_tree(*trunk.leaves[i], leaf_size);
        }
    });
    return graft(trunk, branches);
}

std::vector<Node> portal_tree(std::span<BuildItem> items, Workers* workers)
{
    WideTree tree = wide_tree(items, 1, workers);
    for (Node& node : tree.nodes) {
        for (std::uint32_t& child : node.children) {
            if (is_leaf(child)) {
                child = portal_bits | tree.leaves[index_of(child)].front().first();
            }
        }
    }
    return std::move(tree.nodes);
}

} // namespace atrium::bvh
