// A region quadtree over the plan, built from the top down (algorithm 4.1 of the thesis).
//
// The nodes lie in one array, with the root first and each node's four children side by side, in
// the order of a depth-first build. A rebuild after an edit copies the unchanged subtrees in that
// same order, so it gives the very array that a fresh build would. The root has at least one cell
// of air all round the walls.
//
// The store's worker builds a tree, and after that any thread may read it.

#include "leaf_tree.hpp"

#include <cmath>
#include <string>

#include <atrium/detail/platform.hpp>

namespace atrium::irndorfer {
namespace {

constexpr NodeIndex child_count = 4;

bool is_on_side(NodeIndex child, Direction direction)
{
    return ((child >> direction.axis & 1U) != 0) == direction.rising;
}

} // namespace

LeafTree::LeafTree(const WallList& walls, const Classifier& classifier)
{
    place_root(walls);
    compute(0, walls, classifier);
    nodes_.shrink_to_fit();
#ifndef NDEBUG
    check_invariants();
#endif
}

LeafTree::LeafTree(const WallList& walls, const Classifier& classifier, const LeafTree& before,
                   const Extent& changed)
{
    place_root(walls);
    if (origin_ != before.origin_ || nodes_[0].size != before[0].size) {
        compute(0, walls, classifier);
    } else if (changed.isEmpty()) {
        copy(0, before, 0);
    } else {
        rebuild(0, walls, classifier, before, 0, changed);
    }
    nodes_.shrink_to_fit();
#ifndef NDEBUG
    check_invariants();
#endif
}

void LeafTree::check_invariants() const
{
    ATRIUM_ASSERT(nodes_.size() % child_count == 1 && nodes_[0].parent == no_node);
    for (NodeIndex index = 0; index < nodes_.size(); ++index) {
        const LeafTreeNode& node = nodes_[index];
        ATRIUM_ASSERT(node.size > 0 &&
                      (node.content.kind == NodeKind::divided) == (node.children != no_node));
        if (index > 0) {
            ATRIUM_ASSERT(node.parent < index &&
                          index - nodes_[node.parent].children < child_count);
            ATRIUM_ASSERT(2 * node.size == nodes_[node.parent].size &&
                          square_of(node.parent).contains(square_of(index)));
        }
    }
}

/// The root's corner is a multiple of an eighth of its side, so that few edits move it.
void LeafTree::place_root(const WallList& walls)
{
    Extent bounds;
    for (const ConvexWall* wall : walls) {
        bounds.extend(wall->bounds);
    }
    if (bounds.isEmpty()) {
        bounds.extend(Point::Zero());
    }
    if (const double span = bounds.sizes().maxCoeff(); span > max_plan_cells) {
        throw Error("the plan is " + std::to_string(std::llround(std::ceil(span))) +
                    " cells across, and this room_method allows " + std::to_string(max_plan_cells) +
                    "; raise cell_size, or use the default room_method");
    }
    for (double step = 1;; step *= 2) {
        origin_ = ((bounds.min().array() - 1) / step).floor() * step;
        if ((bounds.max() - origin_).maxCoeff() + 1 <= 8 * step) {
            nodes_.push_back({.size = static_cast<std::uint16_t>(8 * step)});
            return;
        }
    }
}

void LeafTree::add_children(NodeIndex parent)
{
    nodes_[parent].content = {NodeKind::divided};
    nodes_[parent].children = static_cast<NodeIndex>(nodes_.size());
    for (NodeIndex child = 0; child < child_count; ++child) {
        LeafTreeNode node{.parent = parent, .corner = nodes_[parent].corner};
        node.size = nodes_[parent].size / 2;
        node.corner[0] += (child & 1U) * node.size;
        node.corner[1] += (child >> 1U) * node.size;
        nodes_.push_back(node);
    }
}

/// Classifies a node and all under it. Children are tested only against the walls in their parent,
/// as section 4.8 proposes.
void LeafTree::compute(NodeIndex index, const WallList& walls, const Classifier& classifier)
{
    ++classified_;
    nodes_[index].content = classifier.classify(square_of(index), walls);
    if (nodes_[index].content.kind == NodeKind::divided) {
        add_children(index);
        const WallList within = walls_in(square_of(index), walls);
        for (NodeIndex child = 0; child < child_count; ++child) {
            compute(nodes_[index].children + child, within, classifier);
        }
    }
}

/// Follows algorithm 4.14 down to the smallest node that encloses the change, and copies the rest.
/// On the way back up, a node whose children are all leaves may have become a leaf itself, so it is
/// classified again too.
void LeafTree::rebuild(NodeIndex index, const WallList& walls, const Classifier& classifier,
                       const LeafTree& before, NodeIndex counterpart, const Extent& changed)
{
    const NodeIndex old_children = before[counterpart].children;
    if (const NodeIndex affected = before.child_enclosing(changed, counterpart);
        affected != no_node) {
        add_children(index);
        const NodeIndex children = nodes_[index].children;
        for (NodeIndex child = 0; child < child_count; ++child) {
            if (old_children + child == affected) {
                rebuild(children + child, walls_in(square_of(index), walls), classifier, before,
                        old_children + child, changed);
            } else {
                copy(children + child, before, old_children + child);
            }
        }
        if (nodes_.size() > children + child_count) {
            return;
        }
        nodes_.resize(children);
        nodes_[index].children = no_node;
    }
    compute(index, walls, classifier);
}

void LeafTree::copy(NodeIndex index, const LeafTree& before, NodeIndex counterpart)
{
    nodes_[index].content = before[counterpart].content;
    if (before[counterpart].children != no_node) {
        add_children(index);
        for (NodeIndex child = 0; child < child_count; ++child) {
            copy(nodes_[index].children + child, before, before[counterpart].children + child);
        }
    }
}

Extent LeafTree::square_of(NodeIndex index) const
{
    const LeafTreeNode& node = nodes_[index];
    const Point corner = origin_ + Point(node.corner[0], node.corner[1]);
    return {corner, corner + Point::Constant(node.size)};
}

NodeIndex LeafTree::leaf_at(const Point& point) const
{
    const Point local = point - origin_;
    if (!(local.array() >= 0 && local.array() < nodes_[0].size).all()) {
        return no_node;
    }
    const auto x = static_cast<unsigned>(local.x());
    const auto z = static_cast<unsigned>(local.y());
    NodeIndex index = 0;
    for (unsigned half = nodes_[0].size / 2; nodes_[index].children != no_node; half /= 2) {
        index = nodes_[index].children + ((x & half) != 0 ? 1 : 0) + ((z & half) != 0 ? 2 : 0);
    }
    return index;
}

NodeIndex LeafTree::child_enclosing(const Extent& box, NodeIndex parent) const
{
    const NodeIndex children = nodes_[parent].children;
    for (NodeIndex child = 0; children != no_node && child < child_count; ++child) {
        if (square_of(children + child).contains(box)) {
            return children + child;
        }
    }
    return no_node;
}

NodeIndex LeafTree::enclosing(const Extent& box, NodeIndex start) const
{
    while (start != 0 && !square_of(start).contains(box)) {
        start = nodes_[start].parent;
    }
    for (NodeIndex child = start; child != no_node; child = child_enclosing(box, child)) {
        start = child;
    }
    return start;
}

void LeafTree::visit_within(const Extent& box, FunctionRef<void(NodeIndex)> visit,
                            NodeIndex from) const
{
    if (square_of(from).intersection(box).sizes().minCoeff() <= 0) {
        return;
    }
    if (nodes_[from].children == no_node) {
        visit(from);
        return;
    }
    for (NodeIndex child = 0; child < child_count; ++child) {
        visit_within(box, visit, nodes_[from].children + child);
    }
}

bool LeafTree::visit_adjacent(NodeIndex index, Direction direction,
                              FunctionRef<void(NodeIndex)> visit) const
{
    const NodeIndex neighbour = equal_adjacent_neighbour(index, direction);
    if (neighbour != no_node) {
        visit_facing(neighbour, direction, visit);
    }
    return neighbour != no_node;
}

/// Algorithm 4.9, after Samet: the neighbour that is as large or larger.
NodeIndex LeafTree::equal_adjacent_neighbour(NodeIndex index, Direction direction) const
{
    const NodeIndex parent = nodes_[index].parent;
    if (parent == no_node) {
        return no_node;
    }
    const NodeIndex child = index - nodes_[parent].children;
    const NodeIndex beside_parent =
        is_on_side(child, direction) ? equal_adjacent_neighbour(parent, direction) : parent;
    if (beside_parent == no_node || nodes_[beside_parent].children == no_node) {
        return beside_parent;
    }
    return nodes_[beside_parent].children + (child ^ 1U << direction.axis);
}

/// Algorithm 4.11: the leaves that one meets on entering a node in this direction.
void LeafTree::visit_facing(NodeIndex index, Direction direction,
                            FunctionRef<void(NodeIndex)> visit) const
{
    if (nodes_[index].children == no_node) {
        visit(index);
        return;
    }
    for (NodeIndex child = 0; child < child_count; ++child) {
        if (!is_on_side(child, direction)) {
            visit_facing(nodes_[index].children + child, direction, visit);
        }
    }
}

} // namespace atrium::irndorfer
