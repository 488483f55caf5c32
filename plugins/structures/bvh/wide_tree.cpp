// Builds a tree with eight children to a node.
//
// It first builds a binary tree from the top down, by binned_sah.cpp. It then collapses that into
// wide nodes with the least SAH cost, by the dynamic programme of Ylitie, Karras and Laine,
// "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs" (2017).
//
// Each subtree's counts of nodes and leaves are known before any is written. So subtrees can be
// written on different threads, and the result is the same on any number of them. It has the
// invariants of node.hpp.

#include "wide_tree.hpp"

#include <algorithm>
#include <bit>
#include <forward_list>
#include <memory_resource>

#include <atrium/detail/platform.hpp>

#include "large_pages.hpp"

namespace atrium::bvh {
namespace {

/// The cost of testing a leaf, where testing a node costs 1.
constexpr float leaf_cost = 1.3F;
/// A node also costs this many times the mean area of its items, for its memory and its refits.
/// More gives fewer and fuller nodes.
constexpr float node_overhead = 20;
/// A leaf's memory is worth this many times the mean area of all items. At 1, a level's tree is a
/// little faster and a twentieth larger.
constexpr float leaf_overhead = 6;
/// In items. If both halves of a split have this many, they are built in parallel.
constexpr std::size_t min_job_items = 128;

/// A node of the binary tree, with the cheapest way to fit its subtree into each number of lanes.
struct BinaryNode {
    /// One step of the dynamic programme. The halves' costs must be known.
    void find_costs(std::size_t leaf_size)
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
            lower_lanes[last] = static_cast<std::uint8_t>(best + 1);
        }
        own_lower_lanes = is_leaf ? 0 : lower_lanes.back();
        costs[0] = is_leaf ? area * leaf_cost
                           : area + costs.back() +
                                 node_overhead * leaf_area / static_cast<float>(items.size());
        for (std::size_t last = 1; last < width; ++last) {
            if (costs[0] < costs[last]) {
                costs[last] = costs[0];
                lower_lanes[last] = 0;
            }
        }
    }

    PackedBox bounds;
    std::span<const BuildItem> items;
    /// Null if it is not split.
    const BinaryNode* halves = nullptr;
    /// `costs[n]` is the least SAH cost if the subtree may take n + 1 lanes of a wide node.
    std::array<float, width> costs{};
    /// How many of those lanes go to the lower half. It is zero if the subtree stays in one lane.
    std::array<std::uint8_t, width> lower_lanes{};
    /// Likewise, when it is a wide node of its own. A leaf is one only if it is the root.
    std::uint8_t own_lower_lanes = 0;
    bool is_leaf = true;
    /// Summed over the binary tree's leaves.
    float leaf_area = 0;
    /// The wide nodes and leaves of its subtree, when it is a wide node of its own, counting that
    /// one.
    std::uint32_t node_count = 1;
    std::uint32_t leaf_count = 1;
};

/// The binary nodes that become one wide node's children.
struct WideChildren {
    explicit WideChildren(const BinaryNode& parent) { add(parent, width, parent.own_lower_lanes); }

    void add(const BinaryNode& binary, std::size_t lanes, std::size_t lower_lanes)
    {
        if (lower_lanes == 0) {
            binaries[count++] = &binary;
            return;
        }
        const std::size_t upper_lanes = lanes - lower_lanes;
        add(binary.halves[0], lower_lanes, binary.halves[0].lower_lanes[lower_lanes - 1]);
        add(binary.halves[1], upper_lanes, binary.halves[1].lower_lanes[upper_lanes - 1]);
    }

    std::array<const BinaryNode*, width> binaries{};
    std::size_t count = 0;
};

/// Builds the binary tree, and owns its nodes. Each thread has a builder of its own.
class BinaryTreeBuilder {
public:
    BinaryTreeBuilder(LeafCost leaf, Workers* workers) : leaf_(leaf), workers_(workers) {}

    void build(const BuildRange& range, BinaryNode& binary)
    {
        binary.bounds = range.bounds;
        binary.items = range.items;
        if (range.items.size() > leaf_.size) {
            build_halves(range, split(binary));
        } else if (const auto halves = split_leaf(range, leaf_)) {
            BinaryNode* const binaries = split(binary);
            build((*halves)[0], binaries[0]);
            build((*halves)[1], binaries[1]);
        }
        binary.find_costs(leaf_.size);
        if (!binary.is_leaf) {
            const WideChildren children(binary);
            binary.leaf_count = 0;
            for (const BinaryNode* child : std::span(children.binaries).first(children.count)) {
                binary.node_count += child->is_leaf ? 0 : child->node_count;
                binary.leaf_count += child->leaf_count;
            }
        }
    }

private:
    BinaryNode* split(BinaryNode& binary)
    {
        auto& binaries =
            *std::pmr::polymorphic_allocator<>(&memory_).new_object<std::array<BinaryNode, 2>>();
        binary.halves = binaries.data();
        return binaries.data();
    }

    void build_halves(const BuildRange& range, BinaryNode* binaries)
    {
        const auto halves = split_range(range, leaf_);
        const auto build_half = [&](BinaryTreeBuilder& builder, std::size_t i) {
            builder.build(BuildRange(halves[i], range.depth + 1), binaries[i]);
        };
        if (workers_ != nullptr && std::min(halves[0].size(), halves[1].size()) >= min_job_items) {
            BinaryTreeBuilder& helper = helpers_.emplace_front(leaf_, workers_);
            workers_->share(2, [&](std::size_t i) { build_half(i == 0 ? *this : helper, i); });
        } else {
            build_half(*this, 0);
            build_half(*this, 1);
        }
    }

    LeafCost leaf_;
    Workers* workers_;
    /// Holds the binary nodes, which need no destructor.
    std::pmr::monotonic_buffer_resource memory_{min_job_items * sizeof(BinaryNode)};
    std::forward_list<BinaryTreeBuilder> helpers_;
};

struct WideTree {
    std::vector<Node> nodes;
    const LeafSink& leaves;
};

/// Where a binary node's wide node and first leaf go in the arrays. The rest of its subtree follows
/// them.
struct Placement {
    const BinaryNode* binary;
    std::uint32_t node;
    std::uint32_t leaf;
};

/// Writes one wide node, and calls `add_child` for each child that is a node too.
void add_node(Placement placement, WideTree& tree, FunctionRef<void(const Placement&)> add_child)
{
    const WideChildren children(*placement.binary);
    std::array<float, width> coarseness{};
    for (std::size_t i = 0; i < children.count; ++i) {
        const BinaryNode& child = *children.binaries[i];
        coarseness[i] = child.bounds.half_area() / static_cast<float>(child.items.size());
    }
    Node& node = tree.nodes[placement.node++] = Node();
    for (std::size_t i = 0; i < children.count; ++i) {
        // A ray that wants any hit tries the last lane first, so the largest faces go there.
        std::size_t lane = 0;
        for (std::size_t other = 0; other < children.count; ++other) {
            lane += static_cast<std::size_t>(other < i ? coarseness[other] <= coarseness[i]
                                                       : coarseness[other] < coarseness[i]);
        }
        const BinaryNode& child = *(placement.binary = children.binaries[i]);
        node.set_box(lane, child.bounds.unpacked());
        node.children[lane] = child.is_leaf ? leaf_bit | placement.leaf : placement.node;
        if (child.is_leaf) {
            tree.leaves.take(placement.leaf, child.items);
        } else {
            add_child(placement);
            placement.node += child.node_count;
        }
        placement.leaf += child.leaf_count;
    }
}

/// Writes a subtree. Those within it of up to `most` nodes are put on `deferred`, for other
/// threads.
void add_nodes(const Placement& placement, WideTree& tree, std::uint32_t most,
               std::vector<Placement>& deferred)
{
    add_node(placement, tree, [&](const Placement& child) {
        child.binary->node_count <= most ? deferred.push_back(child)
                                         : add_nodes(child, tree, most, deferred);
    });
}

} // namespace

std::vector<Node> wide_tree(std::span<BuildItem> items, std::size_t leaf_size, Workers* workers,
                            const LeafSink& leaves)
{
    ATRIUM_ASSERT(std::has_single_bit(leaf_size));
    if (items.empty()) {
        return {Node()};
    }
    const bool is_shared = workers != nullptr && workers->count() > 1;
    BinaryTreeBuilder builder({leaf_size, leaf_overhead * mean_half_area(items)},
                              is_shared ? workers : nullptr);
    BinaryNode root;
    builder.build(BuildRange(items, 0), root);
    leaves.expect(root.leaf_count);
    WideTree tree{{}, leaves};
    reserve_large(tree.nodes, root.node_count);
    while (tree.nodes.size() < root.node_count) {
        tree.nodes.emplace_back(Node::Unset());
    }
    std::vector<Placement> deferred;
    add_nodes({&root, 0, 0}, tree, is_shared && root.node_count > 64 ? root.node_count / 8 : 0,
              deferred);
    if (is_shared) {
        workers->share(deferred.size(),
                       [&](std::size_t i) { add_nodes(deferred[i], tree, 0, deferred); });
    }
    return std::move(tree.nodes);
}

std::vector<Node> instance_tree(std::span<BuildItem> items, Workers* workers)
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
                child = instance_bits | firsts[index_of(child)];
            }
        }
    }
    return nodes;
}

std::size_t check_tree(std::span<const Node> nodes,
                       FunctionRef<void(std::uint32_t, const Box&)> check_leaf, std::uint32_t root,
                       int depth)
{
    ATRIUM_ASSERT(depth <= max_depth);
    std::size_t leaves = 0;
    for (std::size_t lane = 0; lane < width; ++lane) {
        const std::uint32_t child = nodes[root].children[lane];
        const Box box = nodes[root].box(lane);
        ATRIUM_ASSERT(box.isEmpty() == (child == no_child));
        if (is_leaf(child)) {
            check_leaf(index_of(child), box);
            ++leaves;
        } else if (child != no_child) {
            ATRIUM_ASSERT(child < nodes.size());
            ATRIUM_ASSERT(box.contains(nodes[child].bounds()));
            leaves += check_tree(nodes, check_leaf, child, depth + 1);
        }
    }
    return leaves;
}

} // namespace atrium::bvh
