#include "leaf_tree.hpp"

#include <cmath>
#include <string>

namespace atrium::irndorfer {
namespace {

constexpr NodeIndex son_count = 4;

bool is_on_side(NodeIndex son, Direction direction)
{
    return ((son >> direction.axis & 1U) != 0) == direction.rising;
}

} // namespace

LeafTree::LeafTree(const WallList& walls, const Classifier& classifier)
{
    plant_root(walls);
    compute(0, walls, classifier);
    nodes_.shrink_to_fit();
}

LeafTree::LeafTree(const WallList& walls, const Classifier& classifier, const LeafTree& before,
                   const Extent& changed)
{
    plant_root(walls);
    if (origin_ != before.origin_ || nodes_[0].size != before[0].size) {
        compute(0, walls, classifier);
    } else if (changed.isEmpty()) {
        copy(0, before, 0);
    } else {
        renew(0, walls, classifier, before, 0, changed);
    }
    nodes_.shrink_to_fit();
}

/// The root's corner is a multiple of an eighth of its side, so that few edits move it.
void LeafTree::plant_root(const WallList& walls)
{
    Extent bounds;
    for (const Wall* wall : walls) {
        bounds.extend(wall->bounds);
    }
    if (bounds.isEmpty()) {
        bounds.extend(Point::Zero());
    }
    if (const double span = bounds.sizes().maxCoeff(); span > widest_plan) {
        throw Error("the plan is " + std::to_string(std::llround(std::ceil(span))) +
                    " cells across, and this room_method allows " + std::to_string(widest_plan) +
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

void LeafTree::add_sons(NodeIndex father)
{
    nodes_[father].verdict = {Kind::divided};
    nodes_[father].sons = static_cast<NodeIndex>(nodes_.size());
    for (NodeIndex son = 0; son < son_count; ++son) {
        Node node{.father = father, .corner = nodes_[father].corner};
        node.size = nodes_[father].size / 2;
        node.corner[0] += (son & 1U) * node.size;
        node.corner[1] += (son >> 1U) * node.size;
        nodes_.push_back(node);
    }
}

/// Sons are tested only against the walls in their father, as section 4.8 proposes.
void LeafTree::compute(NodeIndex index, const WallList& walls, const Classifier& classifier)
{
    ++classified_;
    nodes_[index].verdict = classifier.classify(square_of(index), walls);
    if (nodes_[index].verdict.kind == Kind::divided) {
        add_sons(index);
        const WallList within = walls_in(square_of(index), walls);
        for (NodeIndex son = 0; son < son_count; ++son) {
            compute(nodes_[index].sons + son, within, classifier);
        }
    }
}

/// Follows algorithm 4.14 down to the embracing node. On the way back, a node whose sons are all
/// leaves may have become a leaf itself, so it is computed too.
void LeafTree::renew(NodeIndex index, const WallList& walls, const Classifier& classifier,
                     const LeafTree& before, NodeIndex twin, const Extent& changed)
{
    const NodeIndex old_sons = before[twin].sons;
    if (const NodeIndex affected = before.son_embracing(changed, twin); affected != no_node) {
        add_sons(index);
        const NodeIndex sons = nodes_[index].sons;
        for (NodeIndex son = 0; son < son_count; ++son) {
            if (old_sons + son == affected) {
                renew(sons + son, walls_in(square_of(index), walls), classifier, before,
                      old_sons + son, changed);
            } else {
                copy(sons + son, before, old_sons + son);
            }
        }
        if (nodes_.size() > sons + son_count) {
            return;
        }
        nodes_.resize(sons);
        nodes_[index].sons = no_node;
    }
    compute(index, walls, classifier);
}

void LeafTree::copy(NodeIndex index, const LeafTree& before, NodeIndex twin)
{
    nodes_[index].verdict = before[twin].verdict;
    if (before[twin].sons != no_node) {
        add_sons(index);
        for (NodeIndex son = 0; son < son_count; ++son) {
            copy(nodes_[index].sons + son, before, before[twin].sons + son);
        }
    }
}

Extent LeafTree::square_of(NodeIndex index) const
{
    const Node& node = nodes_[index];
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
    for (unsigned half = nodes_[0].size / 2; nodes_[index].sons != no_node; half /= 2) {
        index = nodes_[index].sons + ((x & half) != 0 ? 1 : 0) + ((z & half) != 0 ? 2 : 0);
    }
    return index;
}

NodeIndex LeafTree::son_embracing(const Extent& box, NodeIndex father) const
{
    const NodeIndex sons = nodes_[father].sons;
    for (NodeIndex son = 0; sons != no_node && son < son_count; ++son) {
        if (square_of(sons + son).contains(box)) {
            return sons + son;
        }
    }
    return no_node;
}

NodeIndex LeafTree::embracing(const Extent& box, NodeIndex start) const
{
    while (start != 0 && !square_of(start).contains(box)) {
        start = nodes_[start].father;
    }
    for (NodeIndex son = start; son != no_node; son = son_embracing(box, son)) {
        start = son;
    }
    return start;
}

void LeafTree::visit_within(const Extent& box, FunctionRef<void(NodeIndex)> visit,
                            NodeIndex from) const
{
    if (square_of(from).intersection(box).sizes().minCoeff() <= 0) {
        return;
    }
    if (nodes_[from].sons == no_node) {
        visit(from);
        return;
    }
    for (NodeIndex son = 0; son < son_count; ++son) {
        visit_within(box, visit, nodes_[from].sons + son);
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
    const NodeIndex father = nodes_[index].father;
    if (father == no_node) {
        return no_node;
    }
    const NodeIndex son = index - nodes_[father].sons;
    const NodeIndex uncle =
        is_on_side(son, direction) ? equal_adjacent_neighbour(father, direction) : father;
    if (uncle == no_node || nodes_[uncle].sons == no_node) {
        return uncle;
    }
    return nodes_[uncle].sons + (son ^ 1U << direction.axis);
}

/// Algorithm 4.11: the leaves that one meets on entering a node in this direction.
void LeafTree::visit_facing(NodeIndex index, Direction direction,
                            FunctionRef<void(NodeIndex)> visit) const
{
    if (nodes_[index].sons == no_node) {
        visit(index);
        return;
    }
    for (NodeIndex son = 0; son < son_count; ++son) {
        if (!is_on_side(son, direction)) {
            visit_facing(nodes_[index].sons + son, direction, visit);
        }
    }
}

} // namespace atrium::irndorfer
