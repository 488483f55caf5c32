#include "wide_tree.hpp"

#include <algorithm>
#include <forward_list>
#include <memory_resource>

#include "large_pages.hpp"

namespace atrium::bvh {
namespace {

/// What testing a leaf costs, in tests of a node.
constexpr float leaf_cost = 1.3F;
/// A node also costs this many times the mean area of its items, for its memory and its refits.
constexpr float upkeep = 8;
/// Halves of this many items are jobs of their own.
constexpr std::size_t least_for_a_job = 128;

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
            leaf_area = area;
            return;
        }
        leaf_area = halves[0].leaf_area + halves[1].leaf_area;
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
        own_lower_places = is_leaf ? 0 : lower_places.back();
        costs[0] =
            is_leaf ? area * leaf_cost
                    : area + costs.back() + upkeep * leaf_area / static_cast<float>(items.size());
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
    /// The same, in a node of its own. A leaf has one only if it is the root.
    std::uint8_t own_lower_places = 0;
    bool is_leaf = true;
    /// Summed over the binary tree's leaves.
    float leaf_area = 0;
    /// As a node of its own, counting that.
    std::uint32_t node_count = 1;
    std::uint32_t leaf_count = 1;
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

/// Plans a tree, and keeps the plans.
class Planner {
public:
    Planner(std::size_t leaf_size, Workers* workers) : leaf_size_(leaf_size), workers_(workers) {}

    void plan(const Group& group, Plan& plan)
    {
        plan.bounds = group.bounds;
        plan.items = group.items;
        if (group.items.size() > leaf_size_) {
            plan_halves(group, split(plan));
        } else if (const auto halves = halves_of_leaf(group, leaf_size_)) {
            Plan* const plans = split(plan);
            this->plan((*halves)[0], plans[0]);
            this->plan((*halves)[1], plans[1]);
        }
        plan.make(leaf_size_);
        if (!plan.is_leaf) {
            const Children children(plan);
            plan.leaf_count = 0;
            for (const Plan* child : std::span(children.plans).first(children.count)) {
                plan.node_count += child->is_leaf ? 0 : child->node_count;
                plan.leaf_count += child->leaf_count;
            }
        }
    }

private:
    Plan* split(Plan& plan)
    {
        auto& plans =
            *std::pmr::polymorphic_allocator<>(&memory_).new_object<std::array<Plan, 2>>();
        plan.halves = plans.data();
        return plans.data();
    }

    void plan_halves(const Group& group, Plan* plans)
    {
        const auto halves = halves_of(group, leaf_size_);
        const auto plan_half = [&](Planner& planner, std::size_t i) {
            planner.plan(Group(halves[i], group.depth + 1), plans[i]);
        };
        if (workers_ != nullptr &&
            std::min(halves[0].size(), halves[1].size()) >= least_for_a_job) {
            Planner& helper = helpers_.emplace_front(leaf_size_, workers_);
            workers_->share(2, [&](std::size_t i) { plan_half(i == 0 ? *this : helper, i); });
        } else {
            plan_half(*this, 0);
            plan_half(*this, 1);
        }
    }

    std::size_t leaf_size_;
    Workers* workers_;
    /// Holds its plans, which need no destructor.
    std::pmr::monotonic_buffer_resource memory_{least_for_a_job * sizeof(Plan)};
    std::forward_list<Planner> helpers_;
};

struct WideTree {
    std::vector<Node> nodes;
    const LeafSink& leaves;
};

/// A plan, and where its node and its first leaf go. What lies below it follows those.
struct Site {
    const Plan* plan;
    std::uint32_t node;
    std::uint32_t leaf;
};

/// Fills in a node, and gives the sites of the nodes that are its children.
void add_node(Site site, WideTree& tree, FunctionRef<void(const Site&)> add_child)
{
    const Children children(*site.plan);
    std::array<float, width> coarseness{};
    for (std::size_t i = 0; i < children.count; ++i) {
        const Plan& child = *children.plans[i];
        coarseness[i] = child.bounds.half_area() / static_cast<float>(child.items.size());
    }
    Node& node = tree.nodes[site.node++] = Node();
    for (std::size_t i = 0; i < children.count; ++i) {
        // A ray that wants any hit takes the last place first, so there go the largest faces.
        std::size_t place = 0;
        for (std::size_t other = 0; other < children.count; ++other) {
            place += static_cast<std::size_t>(other < i ? coarseness[other] <= coarseness[i]
                                                        : coarseness[other] < coarseness[i]);
        }
        const Plan& child = *(site.plan = children.plans[i]);
        node.set_box(place, child.bounds.unpacked());
        node.children[place] = child.is_leaf ? leaf_bit | site.leaf : site.node;
        if (child.is_leaf) {
            tree.leaves.take(site.leaf, child.items);
        } else {
            add_child(site);
            site.node += child.node_count;
        }
        site.leaf += child.leaf_count;
    }
}

/// Lists those of up to `most` nodes in place of adding them.
void add_nodes(const Site& site, WideTree& tree, std::uint32_t most, std::vector<Site>& left)
{
    add_node(site, tree, [&](const Site& child) {
        child.plan->node_count <= most ? left.push_back(child) : add_nodes(child, tree, most, left);
    });
}

} // namespace

std::vector<Node> wide_tree(std::span<BuildItem> items, std::size_t leaf_size, Workers* workers,
                            const LeafSink& leaves)
{
    if (items.empty()) {
        return {Node()};
    }
    const bool is_shared = workers != nullptr && workers->count() > 1;
    Planner planner(leaf_size, is_shared ? workers : nullptr);
    Plan root;
    planner.plan(Group(items, 0), root);
    leaves.expect(root.leaf_count);
    WideTree tree{{}, leaves};
    reserve_large(tree.nodes, root.node_count);
    while (tree.nodes.size() < root.node_count) {
        tree.nodes.emplace_back(Node::Unset());
    }
    std::vector<Site> left;
    add_nodes({&root, 0, 0}, tree, is_shared && root.node_count > 64 ? root.node_count / 8 : 0,
              left);
    if (is_shared) {
        workers->share(left.size(), [&](std::size_t i) { add_nodes(left[i], tree, 0, left); });
    }
    return std::move(tree.nodes);
}

std::vector<Node> portal_tree(std::span<BuildItem> items, Workers* workers)
{
    std::vector<std::uint32_t> firsts;
    std::vector<Node> nodes = wide_tree(items, 1, workers,
                                        {[&](std::size_t count) { firsts.resize(count); },
                                         [&](std::uint32_t index, std::span<const BuildItem> leaf) {
                                             firsts[index] = leaf.front().first();
                                         }});
    for (Node& node : nodes) {
        for (std::uint32_t& child : node.children) {
            if (is_leaf(child)) {
                child = portal_bits | firsts[index_of(child)];
            }
        }
    }
    return nodes;
}

} // namespace atrium::bvh
