#pragma once

#include <span>

#include <atrium/function_ref.hpp>

#include "classifier.hpp"

namespace atrium::irndorfer {

using NodeIndex = std::uint32_t;
inline constexpr NodeIndex no_node = 0xFFFFFFFF;

/// How many cells the walls may span along an axis. Point-Box tests 100 positions a cell, so its
/// cost grows with the square of this.
inline constexpr int max_plan_cells = 2000;

/// One of the four ways across a node's sides.
struct Direction {
    /// 0 for x, 1 for z.
    int axis;
    bool rising;

    [[nodiscard]] int across() const { return 1 - axis; }
    [[nodiscard]] Point unit() const { return Point::Unit(axis) * (rising ? 1 : -1); }
};

inline constexpr std::array<Direction, 4> directions{
    {{0, true}, {1, true}, {0, false}, {1, false}}};

struct LeafTreeNode {
    NodeIndex parent = no_node;
    /// The first of four consecutive children. Bits 0 and 1 of a child's number choose the high
    /// side in x and in z.
    NodeIndex children = no_node;
    /// In cells from the root's corner.
    std::array<std::uint16_t, 2> corner{};
    std::uint16_t size = 0;
    NodeClass content{};

    friend bool operator==(const LeafTreeNode&, const LeafTreeNode&) = default;
};

/// A quad-tree whose leaves are wall or room. It depends on the walls alone, not on their history.
class LeafTree {
public:
    /// Algorithm 4.1. The root leaves air all round the walls. Throws if they are too wide.
    LeafTree(const WallList& walls, const Classifier& classifier);
    /// Builds the same tree more quickly, from the tree `before` of walls that differ only within
    /// `changed`. Only the smallest subtree that encloses the change is classified again, unless
    /// the root must move.
    LeafTree(const WallList& walls, const Classifier& classifier, const LeafTree& before,
             const Extent& changed);

    /// The root is first.
    [[nodiscard]] std::span<const LeafTreeNode> nodes() const { return nodes_; }
    [[nodiscard]] const LeafTreeNode& operator[](NodeIndex index) const { return nodes_[index]; }
    [[nodiscard]] std::size_t leaf_count() const { return nodes_.size() - nodes_.size() / 4; }
    /// How many nodes were classified in making it.
    [[nodiscard]] std::size_t classified() const { return classified_; }
    [[nodiscard]] Extent square_of(NodeIndex index) const;

    /// Returns no_node for a point beyond the root.
    [[nodiscard]] NodeIndex leaf_at(const Point& point) const;
    /// Algorithm 4.14: the smallest node that holds `box`, or else the root. The search is short if
    /// it starts nearby.
    [[nodiscard]] NodeIndex enclosing(const Extent& box, NodeIndex start) const;
    /// Visits the leaves under `from` that share some area with `box`.
    void visit_within(const Extent& box, FunctionRef<void(NodeIndex)> visit,
                      NodeIndex from = 0) const;
    /// The thesis's general traversal: visits the leaves across one side of a node. Returns false
    /// if that side is on the edge of the root.
    bool visit_adjacent(NodeIndex index, Direction direction,
                        FunctionRef<void(NodeIndex)> visit) const;

private:
    [[nodiscard]] NodeIndex child_enclosing(const Extent& box, NodeIndex parent) const;
    /// Asserts that every node but the root is the right quarter of its parent.
    void check_invariants() const;
    void place_root(const WallList& walls);
    void add_children(NodeIndex parent);
    void compute(NodeIndex index, const WallList& walls, const Classifier& classifier);
    void rebuild(NodeIndex index, const WallList& walls, const Classifier& classifier,
                 const LeafTree& before, NodeIndex counterpart, const Extent& changed);
    void copy(NodeIndex index, const LeafTree& before, NodeIndex counterpart);
    [[nodiscard]] NodeIndex equal_adjacent_neighbour(NodeIndex index, Direction direction) const;
    void visit_facing(NodeIndex index, Direction direction,
                      FunctionRef<void(NodeIndex)> visit) const;

    Point origin_ = Point::Zero();
    std::vector<LeafTreeNode> nodes_;
    std::size_t classified_ = 0;
};

} // namespace atrium::irndorfer
