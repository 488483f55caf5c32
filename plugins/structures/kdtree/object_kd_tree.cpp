// Keeps a kd-tree of the objects' centres balanced as they come, go and move.
//
// Each leaf is one object. Nodes also carry the bounds of what lies below them, so no object is
// ever split, and a search prunes by those bounds alone. An object whose centre crosses a plane is
// inserted again. Balance is kept as in a scapegoat tree: the highest subtree that has become too
// uneven is rebuilt by median splits.
//
// After each publish, every inner node has two children, contains their bounds and counts their
// objects. Edits run during World::build. Any thread may search a published View.

#include "object_kd_tree.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium::kdtree {

void ObjectKdTree::insert(std::uint32_t slot, const Box& bounds)
{
    ATRIUM_ASSERT(!leaves_.contains(slot));
    leaves_.insert(slot) = nodes_.add({bounds, {slot, none}});
    pending_.push_back(leaves_[slot]);
}

void ObjectKdTree::move(std::uint32_t slot, const Box& bounds)
{
    const std::uint32_t leaf = leaves_[slot];
    nodes_.edit(leaf).bounds = bounds;
    const Vec3 centre = bounds.center();
    bool refitting = true;
    for (std::uint32_t node = leaf; nodes_[node].parent != none; node = nodes_[node].parent) {
        const std::uint32_t parent = nodes_[node].parent;
        const ObjectNode& current = nodes_[parent];
        const float offset = centre[current.axis] - current.split;
        if (current.children[0] == node ? offset > 0 : offset < 0) {
            detach(leaf);
            pending_.push_back(leaf);
            return;
        }
        if (refitting) {
            const Box fitted =
                nodes_[current.children[0]].bounds.merged(nodes_[current.children[1]].bounds);
            refitting =
                fitted.min() != current.bounds.min() || fitted.max() != current.bounds.max();
            nodes_.edit(parent).bounds = fitted;
        }
    }
}

void ObjectKdTree::remove(std::uint32_t slot)
{
    detach(leaves_[slot]);
    nodes_.free(leaves_[slot]);
    leaves_.erase(slot);
}

ObjectKdTree::View ObjectKdTree::publish()
{
    if (nodes_.is_sparse()) {
        const ObjectKdTree old = std::exchange(*this, ObjectKdTree());
        old.leaves_.for_each(
            [&](std::uint32_t slot, std::uint32_t leaf) { insert(slot, old.nodes_[leaf].bounds); });
    }
    if (root_ != none && pending_.size() < nodes_[root_].population / 2) {
        std::ranges::for_each(pending_, [&](std::uint32_t leaf) { attach(leaf); });
    } else if (!pending_.empty()) {
        if (root_ != none) {
            collect_leaves(root_, pending_);
        }
        replace(none, root_, build_subtree(pending_));
    }
    pending_.clear();
    return {nodes_.publish(), root_};
}

std::size_t ObjectKdTree::bytes() const
{
    return nodes_.bytes() + leaves_.bytes() + pending_.capacity() * sizeof(std::uint32_t);
}

void ObjectKdTree::attach(std::uint32_t leaf)
{
    const Vec3 centre = nodes_[leaf].bounds.center();
    std::uint32_t node = root_;
    while (!nodes_[node].is_leaf()) {
        const ObjectNode& current = nodes_[node];
        const auto [lower, upper] = current.children;
        const float offset = centre[current.axis] - current.split;
        const bool goes_up =
            offset == 0 ? nodes_[upper].population < nodes_[lower].population : offset > 0;
        node = goes_up ? upper : lower;
    }
    const std::uint32_t parent = nodes_[node].parent;
    std::array pair{node, leaf};
    replace(parent, node, build_subtree(pair));
    refit_and_balance(parent);
}

void ObjectKdTree::detach(std::uint32_t leaf)
{
    const std::uint32_t parent = nodes_[leaf].parent;
    if (parent == none) {
        root_ = none;
        return;
    }
    const ObjectNode current = nodes_[parent];
    replace(current.parent, parent, current.children[current.children[0] == leaf ? 1 : 0]);
    nodes_.free(parent);
    refit_and_balance(current.parent);
}

void ObjectKdTree::replace(std::uint32_t parent, std::uint32_t old, std::uint32_t node)
{
    nodes_.edit(node).parent = parent;
    (parent == none ? root_ : *std::ranges::find(nodes_.edit(parent).children, old)) = node;
}

void ObjectKdTree::refit_and_balance(std::uint32_t node)
{
    std::uint32_t unbalanced = none;
    for (; node != none; node = nodes_[node].parent) {
        ObjectNode& current = nodes_.edit(node);
        const ObjectNode& lower = nodes_[current.children[0]];
        const ObjectNode& upper = nodes_[current.children[1]];
        current.bounds = lower.bounds.merged(upper.bounds);
        current.population = lower.population + upper.population;
        if (std::min(lower.population, upper.population) < current.population / 5) {
            unbalanced = node;
        }
    }
    if (unbalanced != none) {
        const std::uint32_t parent = nodes_[unbalanced].parent;
        std::vector<std::uint32_t> leaves;
        collect_leaves(unbalanced, leaves);
        replace(parent, unbalanced, build_subtree(leaves));
    }
}

void ObjectKdTree::collect_leaves(std::uint32_t node, std::vector<std::uint32_t>& leaves)
{
    if (nodes_[node].is_leaf()) {
        leaves.push_back(node);
        return;
    }
    collect_leaves(nodes_[node].children[0], leaves);
    collect_leaves(nodes_[node].children[1], leaves);
    nodes_.free(node);
}

std::uint32_t ObjectKdTree::build_subtree(std::span<std::uint32_t> leaves)
{
    if (leaves.size() == 1) {
        return leaves[0];
    }
    ObjectNode current{.bounds = {}, .population = static_cast<std::uint32_t>(leaves.size())};
    Box centres;
    for (const std::uint32_t leaf : leaves) {
        current.bounds.extend(nodes_[leaf].bounds);
        centres.extend(nodes_[leaf].bounds.center());
    }
    centres.sizes().maxCoeff(&current.axis);
    const auto position = [&](std::uint32_t leaf) {
        return nodes_[leaf].bounds.center()[current.axis];
    };
    const std::size_t half = leaves.size() / 2;
    std::ranges::nth_element(leaves, leaves.begin() + static_cast<std::ptrdiff_t>(half), {},
                             position);
    // Between the halves, so that neither's nearest object crosses it at its first move.
    current.split = std::midpoint(position(std::ranges::max(leaves.first(half), {}, position)),
                                  position(leaves[half]));
    current.children = {build_subtree(leaves.first(half)), build_subtree(leaves.subspan(half))};

    const std::uint32_t node = nodes_.add(current);
    for (const std::uint32_t child : current.children) {
        nodes_.edit(child).parent = node;
    }
    return node;
}

void ObjectKdTree::check_invariants() const
{
    if (root_ == none) {
        ATRIUM_ASSERT(leaves_.count() == 0 && nodes_.used() == 0);
        return;
    }
    check_subtree(root_, none);
    ATRIUM_ASSERT(nodes_[root_].population == leaves_.count());
    ATRIUM_ASSERT(nodes_.used() == 2 * leaves_.count() - 1);
}

void ObjectKdTree::check_subtree(std::uint32_t node, std::uint32_t parent) const
{
    const ObjectNode& current = nodes_[node];
    ATRIUM_ASSERT(current.parent == parent);
    if (current.is_leaf()) {
        ATRIUM_ASSERT(current.population == 1 && leaves_[current.children[0]] == node);
        return;
    }
    std::uint32_t population = 0;
    for (const std::uint32_t child : current.children) {
        ATRIUM_ASSERT(current.bounds.contains(nodes_[child].bounds));
        population += nodes_[child].population;
        check_subtree(child, node);
    }
    ATRIUM_ASSERT(current.population == population);
}

} // namespace atrium::kdtree
