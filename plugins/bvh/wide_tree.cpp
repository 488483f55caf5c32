#include "wide_tree.hpp"

#include <algorithm>

#include "large_pages.hpp"

namespace atrium::bvh {
namespace {

/// What testing a leaf costs, in tests of a node.
constexpr float leaf_cost = 1.3F;
/// A large tree's branches of these sizes are jobs of their own, which fit a core's cache.
constexpr std::size_t least_branch = 64;
constexpr std::size_t most_branch = 2048;

/// A node of the binary tree, with the cheapest ways to make wide nodes of it. This is the dynamic
/// programme of Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through
/// Compressed Wide BVHs" (2017).
struct Plan {
    /// Its halves' plans must have been made.
    void make(std::size_t leaf_size)
    {
        const float area = bounds.half_area();
        is_leaf = halves == nullptr || items.size() <= leaf_size;
        if (halves == nullptr) {
            costs.fill(area * leaf_cost);
            return;
        }
        for (std::size_t last = 1; last < width; ++last) {
            float least = infinity;
            std::size_t best = 0;
            for (std::size_t split = 0; split < last; ++split) {
                const float cost = halves[0].costs[split] + halves[1].costs[last - 1 - split];
                best = cost < least ? split : best;
                least = std::min(cost, least);
            }
            costs[last] = least;
            lower_places[last] = static_cast<std::uint8_t>(best + 1);
        }
        own_lower_places = lower_places.back();
        costs[0] = is_leaf ? area * leaf_cost : area + costs.back();
        for (std::size_t last = 1; last < width; ++last) {
            if (costs[0] < costs[last]) {
                costs[last] = costs[0];
                lower_places[last] = 0;
            }
        }
    }

    PackedBox bounds;
    std::span<const BuildItem> items;
    /// Null if it is not split.
    const Plan* halves = nullptr;
    /// By the number of a node's places that it may take, less one.
    std::array<float, width> costs{};
    /// How many of those go to its lower half; zero if it stays in one.
    std::array<std::uint8_t, width> lower_places{};
    /// The same, in a node of its own.
    std::uint8_t own_lower_places = 0;
    bool is_leaf = true;
    /// As a node of its own, counting that.
    std::uint32_t node_count = 1;
};

struct Children {
    explicit Children(const Plan& parent) { add(parent, width, parent.own_lower_places); }

    void add(const Plan& plan, std::size_t places, std::size_t lower_places)
    {
        if (lower_places == 0) {
            plans[count++] = &plan;
            return;
        }
        const std::size_t upper_places = places - lower_places;
        add(plan.halves[0], lower_places, plan.halves[0].lower_places[lower_places - 1]);
        add(plan.halves[1], upper_places, plan.halves[1].lower_places[upper_places - 1]);
    }

    std::array<const Plan*, width> plans{};
    std::size_t count = 0;
};

/// The root's comes first. `branches` is empty, or has for each group the plans that stand in its
/// place, if any do. Those must outlive the result.
std::vector<Plan> plans_for(const std::vector<Group>& groups, std::size_t leaf_size,
                            std::span<const std::vector<Plan>> branches)
{
    std::vector<Plan> plans(groups.size());
    for (std::size_t index = groups.size(); index-- > 0;) {
        const Group& group = groups[index];
        Plan& plan = plans[index];
        if (!branches.empty() && !branches[index].empty()) {
            plan = branches[index].front();
            continue;
        }
        plan.bounds = group.bounds;
        plan.items = group.items;
        plan.halves = group.lower_half != 0 ? &plans[group.lower_half] : nullptr;
        plan.make(leaf_size);
        if (!plan.is_leaf) {
            const Children children(plan);
            for (const Plan* child : std::span(children.plans).first(children.count)) {
                plan.node_count += child->is_leaf ? 0 : child->node_count;
            }
        }
    }
    return plans;
}

std::uint32_t add_node(const Plan& plan, WideTree& tree)
{
    const Children children(plan);
    std::array<float, width> coarseness{};
    for (std::size_t i = 0; i < children.count; ++i) {
        const Plan& child = *children.plans[i];
        coarseness[i] = child.bounds.half_area() / static_cast<float>(child.items.size());
    }
    const auto node = static_cast<std::uint32_t>(tree.nodes.size());
    tree.nodes.emplace_back();
    for (std::size_t i = 0; i < children.count; ++i) {
        // A ray that wants any hit takes the last place first, so there go the largest faces.
        std::size_t place = 0;
        for (std::size_t other = 0; other < children.count; ++other) {
            place += static_cast<std::size_t>(other < i ? coarseness[other] <= coarseness[i]
                                                        : coarseness[other] < coarseness[i]);
        }
        const Plan& child = *children.plans[i];
        const std::uint32_t index =
            child.is_leaf ? leaf_bit | tree.leaves.size() : add_node(child, tree);
        if (child.is_leaf) {
            tree.leaves.push_back(child.items);
        }
        tree.nodes[node].children[place] = index;
        tree.nodes[node].set_box(place, child.bounds.unpacked());
    }
    return node;
}

} // namespace

WideTree wide_tree(std::span<BuildItem> items, std::size_t leaf_size, Workers* workers)
{
    if (items.empty()) {
        return {{Node()}, {}};
    }
    const bool is_shared = workers != nullptr && items.size() > most_branch;
    const auto is_branch = [&](const Group& group) {
        return is_shared && group.items.size() >= least_branch && group.items.size() <= most_branch;
    };
    const auto trunk =
        binary_tree(Group(items), leaf_size, is_branch, is_shared ? workers : nullptr);
    std::vector<std::vector<Plan>> branches(is_shared ? trunk.size() : 0);
    if (is_shared) {
        workers->share(trunk.size(), [&](std::size_t i) {
            if (is_branch(trunk[i])) {
                const auto never = [](const Group& /*group*/) { return false; };
                branches[i] =
                    plans_for(binary_tree(trunk[i], leaf_size, never, nullptr), leaf_size, {});
            }
        });
    }
    const std::vector<Plan> plans = plans_for(trunk, leaf_size, branches);
    WideTree tree;
    reserve_large(tree.nodes, plans.front().node_count);
    tree.leaves.reserve(width * tree.nodes.capacity());
    add_node(plans.front(), tree);
    return tree;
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
