#pragma once

#include <vector>

#include <atrium/toolkit/internal/nearest_first.hpp>
#include <atrium/toolkit/internal/node_pool.hpp>
#include <atrium/toolkit/internal/slot_map.hpp>

namespace atrium::kdtree {

/// The top level: a kd-tree of the objects' centres, with one object to a leaf.
class ObjectKdTree {
    static constexpr std::uint32_t none = 0xFFFFFFFF;

    struct ObjectNode {
        [[nodiscard]] bool is_leaf() const { return children[1] == none; }

        Box bounds;
        /// A leaf has its object's slot as the first, and `none` as the second.
        std::array<std::uint32_t, 2> children{none, none};
        std::uint32_t parent = none;
        /// How many objects are below it.
        std::uint32_t population = 1;
        float split = 0;
        int axis = 0;
    };

public:
    /// The tree as of one build.
    class View : public toolkit::ObjectSearches<View> {
    public:
        View(toolkit::SnapshotArray<ObjectNode>::Published nodes, std::uint32_t root)
            : nodes_(std::move(nodes)), root_(root)
        {
        }

        [[nodiscard]] std::uint32_t root() const { return root_ == none ? no_child : child(root_); }

        /// Offers a node's grandchildren, since four boxes are tested at once.
        template <class Offer>
        void for_each_child(std::uint32_t node, const Offer& offer) const
        {
            for (const std::uint32_t half : (*nodes_)[node].children) {
                if (const ObjectNode& inner = (*nodes_)[half]; inner.is_leaf()) {
                    offer(inner.bounds, child(half));
                } else {
                    offer((*nodes_)[inner.children[0]].bounds, child(inner.children[0]));
                    offer((*nodes_)[inner.children[1]].bounds, child(inner.children[1]));
                }
            }
        }

    private:
        [[nodiscard]] std::uint32_t child(std::uint32_t node) const
        {
            return (*nodes_)[node].is_leaf() ? (*nodes_)[node].children[0] | object_bit : node;
        }

        toolkit::SnapshotArray<ObjectNode>::Published nodes_;
        std::uint32_t root_;
    };

    void insert(std::uint32_t slot, const Box& bounds);
    void move(std::uint32_t slot, const Box& bounds);
    void remove(std::uint32_t slot);

    [[nodiscard]] View publish();
    [[nodiscard]] std::size_t bytes() const;
    void check_invariants() const;

private:
    void attach(std::uint32_t leaf);
    void detach(std::uint32_t leaf);
    /// Puts `node` where `old` stood under `parent`, or at the root.
    void replace(std::uint32_t parent, std::uint32_t old, std::uint32_t node);
    /// Refits and recounts from a node up to the root. It then rebuilds the highest subtree in
    /// which one side has under a fifth of the objects. A stricter balance would rebuild more
    /// often.
    void refit_and_balance(std::uint32_t node);
    /// Frees the inner nodes of a subtree, and lists its leaves.
    void collect_leaves(std::uint32_t node, std::vector<std::uint32_t>& leaves);
    /// Builds a subtree over these leaves by median splits, and returns its root.
    [[nodiscard]] std::uint32_t build_subtree(std::span<std::uint32_t> leaves);
    void check_subtree(std::uint32_t node, std::uint32_t parent) const;

    toolkit::NodePool<ObjectNode> nodes_;
    /// Each object's leaf.
    toolkit::SlotMap<std::uint32_t> leaves_;
    /// Leaves that join the tree when it is next published, all at once if they are many.
    std::vector<std::uint32_t> pending_;
    std::uint32_t root_ = none;
};

} // namespace atrium::kdtree
