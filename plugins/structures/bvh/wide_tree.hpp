#pragma once

#include <span>
#include <vector>

#include <atrium/container.hpp>

#include "binned_sah.hpp"

namespace atrium::bvh {

/// Receives a tree's leaves. `expect` is told their count first. Then `take` gets each leaf's index
/// and items, on any thread.
struct LeafSink {
    FunctionRef<void(std::size_t count)> expect;
    FunctionRef<void(std::uint32_t index, std::span<const BuildItem>)> take;
};

/// Builds a tree over the items, which it reorders. There is always a root, even with no items.
/// `leaf_size` must be a power of two, and `workers` may be null.
[[nodiscard]] std::vector<Node> wide_tree(std::span<BuildItem> items, std::size_t leaf_size,
                                          Workers* workers, const LeafSink& leaves);

/// Builds a tree with an instance for each item. The instance's index is the item's first number.
[[nodiscard]] std::vector<Node> instance_tree(std::span<BuildItem> items, Workers* workers);

/// Asserts the invariants of node.hpp for the tree below `root`, and returns how many leaves it
/// has. Each leaf is given to `check_leaf`, with the box that its parent has for it.
std::size_t check_tree(std::span<const Node> nodes,
                       FunctionRef<void(std::uint32_t index, const Box& box)> check_leaf,
                       std::uint32_t root = 0, int depth = 1);

/// Recomputes every box from the leaves up, and keeps the topology.
template <class LeafBox>
void refit(std::span<Node> nodes, const LeafBox& box_of_leaf)
{
    std::vector<Box> bounds(nodes.size());
    for (std::size_t index = nodes.size(); index-- > 0;) {
        Node& node = nodes[index];
        for (std::size_t lane = 0; lane < width && node.children[lane] != no_child; ++lane) {
            const std::uint32_t child = node.children[lane];
            node.set_box(lane, is_leaf(child) ? box_of_leaf(index_of(child)) : bounds[child]);
        }
        bounds[index] = node.bounds();
    }
}

} // namespace atrium::bvh
