#include "object_kd_tree.hpp"

#include <algorithm>
#include <numeric>

namespace atrium::kdtree {

Visit ObjectKdTree::View::visit(const Probe& probe, FunctionRef<Visit(std::uint32_t)> visitor) const
{
    return root == none ? Visit::more : descend(root, toolkit::ProbeTest(probe), visitor);
}

Visit ObjectKdTree::View::descend(std::uint32_t node, const toolkit::ProbeTest& test,
                                  FunctionRef<Visit(std::uint32_t)> visitor) const
{
    const Branch& branch = (*nodes)[node];
    if (!test.touches(branch.bounds)) {
        return Visit::more;
    }
    if (branch.is_leaf()) {
        return visitor(branch.children[0]);
    }
    const auto first = static_cast<std::size_t>(test.descends(branch.axis));
    return descend(branch.children[first], test, visitor) == Visit::stop
               ? Visit::stop
               : descend(branch.children[1 - first], test, visitor);
}

void ObjectKdTree::insert(std::uint32_t slot, const Box& bounds)
{
    leaves_.resize(std::max<std::size_t>(leaves_.size(), slot + 1));
    leaves_[slot] = nodes_.add({bounds, {slot, none}});
    arrivals_.push_back(leaves_[slot]);
}

void ObjectKdTree::move(std::uint32_t slot, const Box& bounds)
{
    const std::uint32_t leaf = leaves_[slot];
    nodes_.edit(leaf).bounds = bounds;
    const Vec3 centre = bounds.center();
    bool refitting = true;
    for (std::uint32_t node = leaf; nodes_[node].parent != none; node = nodes_[node].parent) {
        const std::uint32_t parent = nodes_[node].parent;
        const Branch& branch = nodes_[parent];
        const float offset = centre[branch.axis] - branch.split;
        if (branch.children[0] == node ? offset > 0 : offset < 0) {
            detach(leaf);
            arrivals_.push_back(leaf);
            return;
        }
        if (refitting) {
            const Box fitted =
                nodes_[branch.children[0]].bounds.merged(nodes_[branch.children[1]].bounds);
            refitting = fitted.min() != branch.bounds.min() || fitted.max() != branch.bounds.max();
            nodes_.edit(parent).bounds = fitted;
        }
    }
}

void ObjectKdTree::remove(std::uint32_t slot)
{
    detach(leaves_[slot]);
    nodes_.free(leaves_[slot]);
}

ObjectKdTree::View ObjectKdTree::publish()
{
    if (root_ != none && arrivals_.size() < nodes_[root_].population / 2) {
        std::ranges::for_each(arrivals_, [&](std::uint32_t leaf) { attach(leaf); });
    } else if (!arrivals_.empty()) {
        if (root_ != none) {
            dismantle(root_, arrivals_);
        }
        replace(none, root_, assemble(arrivals_));
    }
    arrivals_.clear();
    return {nodes_.publish(), root_};
}

std::size_t ObjectKdTree::bytes() const
{
    return nodes_.bytes() + (leaves_.capacity() + arrivals_.capacity()) * sizeof(std::uint32_t);
}

void ObjectKdTree::attach(std::uint32_t leaf)
{
    const Vec3 centre = nodes_[leaf].bounds.center();
    std::uint32_t node = root_;
    while (!nodes_[node].is_leaf()) {
        const Branch& branch = nodes_[node];
        const auto [lower, upper] = branch.children;
        const float offset = centre[branch.axis] - branch.split;
        const bool goes_up =
            offset == 0 ? nodes_[upper].population < nodes_[lower].population : offset > 0;
        node = goes_up ? upper : lower;
    }
    const std::uint32_t parent = nodes_[node].parent;
    std::array pair{node, leaf};
    replace(parent, node, assemble(pair));
    mend(parent);
}

void ObjectKdTree::detach(std::uint32_t leaf)
{
    const std::uint32_t parent = nodes_[leaf].parent;
    if (parent == none) {
        root_ = none;
        return;
    }
    const Branch branch = nodes_[parent];
    replace(branch.parent, parent, branch.children[branch.children[0] == leaf ? 1 : 0]);
    nodes_.free(parent);
    mend(branch.parent);
}

void ObjectKdTree::replace(std::uint32_t parent, std::uint32_t old, std::uint32_t node)
{
    nodes_.edit(node).parent = parent;
    (parent == none ? root_ : *std::ranges::find(nodes_.edit(parent).children, old)) = node;
}

void ObjectKdTree::mend(std::uint32_t node)
{
    std::uint32_t lopsided = none;
    for (; node != none; node = nodes_[node].parent) {
        Branch& branch = nodes_.edit(node);
        const Branch& lower = nodes_[branch.children[0]];
        const Branch& upper = nodes_[branch.children[1]];
        branch.bounds = lower.bounds.merged(upper.bounds);
        branch.population = lower.population + upper.population;
        if (std::min(lower.population, upper.population) < branch.population / 5) {
            lopsided = node;
        }
    }
    if (lopsided != none) {
        const std::uint32_t parent = nodes_[lopsided].parent;
        std::vector<std::uint32_t> leaves;
        dismantle(lopsided, leaves);
        replace(parent, lopsided, assemble(leaves));
    }
}

void ObjectKdTree::dismantle(std::uint32_t node, std::vector<std::uint32_t>& leaves)
{
    if (nodes_[node].is_leaf()) {
        leaves.push_back(node);
        return;
    }
    dismantle(nodes_[node].children[0], leaves);
    dismantle(nodes_[node].children[1], leaves);
    nodes_.free(node);
}

std::uint32_t ObjectKdTree::assemble(std::span<std::uint32_t> leaves)
{
    if (leaves.size() == 1) {
        return leaves[0];
    }
    Branch branch{.bounds = {}, .population = static_cast<std::uint32_t>(leaves.size())};
    Box centres;
    for (const std::uint32_t leaf : leaves) {
        branch.bounds.extend(nodes_[leaf].bounds);
        centres.extend(nodes_[leaf].bounds.center());
    }
    centres.sizes().maxCoeff(&branch.axis);
    const auto position = [&](std::uint32_t leaf) {
        return nodes_[leaf].bounds.center()[branch.axis];
    };
    const std::size_t half = leaves.size() / 2;
    std::ranges::nth_element(leaves, leaves.begin() + static_cast<std::ptrdiff_t>(half), {},
                             position);
    // Between the halves, so that neither's nearest object crosses it at its first move.
    branch.split = std::midpoint(position(std::ranges::max(leaves.first(half), {}, position)),
                                 position(leaves[half]));
    branch.children = {assemble(leaves.first(half)), assemble(leaves.subspan(half))};

    const std::uint32_t node = nodes_.add(branch);
    for (const std::uint32_t child : branch.children) {
        nodes_.edit(child).parent = node;
    }
    return node;
}

} // namespace atrium::kdtree
