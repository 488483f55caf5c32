#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include <atrium/container.hpp>
#include <atrium/toolkit/detail/instances.hpp>
#include <atrium/toolkit/internal/slot_map.hpp>
#include <atrium/toolkit/snapshot_array.hpp>

#include "lane_choice.hpp"

namespace atrium::bvh {

/// The top level, whose leaves are object slots. object_tree.cpp follows a frame's changes, and
/// object_treelets.cpp keeps the tree good. Every node of the array is in the tree.
class ObjectTree {
public:
    using Nodes = toolkit::SnapshotArray<Node>::Published;

    explicit ObjectTree(std::shared_ptr<Workers> workers) : workers_(std::move(workers)) {}

    /// Takes a build's changes, and publishes the tree.
    [[nodiscard]] Nodes apply(const Frame& frame, std::span<const Change> changes);
    /// The slot of the root's only child, if it has just one and that is an object.
    [[nodiscard]] static std::optional<std::uint32_t> only_slot(const Nodes& nodes);
    [[nodiscard]] std::size_t bytes() const;

private:
    /// Where a node or an object hangs: its parent's index times the width, plus its lane.
    using Link = std::uint32_t;

    struct NodeState {
        Link link = 0;
        /// How many objects are below it.
        std::uint32_t objects = 0;
        /// The harm that edits below it have done since it was built.
        std::uint32_t wear = 0;
        /// The number of nodes on its longest path down, itself included.
        std::uint8_t height = 0;
        /// Whether it is in `marked_`.
        bool needs_refit : 1 = false;
        /// Whether refit() must also see if it can be merged, and recompute its height.
        bool lost_a_child : 1 = false;
        /// Whether it is in `worn_`.
        bool is_queued : 1 = false;
    };

    /// An object that is bound for a lane that is taken.
    struct Overflow {
        BuildItem item;
        Link link;
    };

    /// Each insertion adds this to the wear of the nodes above it, and taking an object out gives
    /// some back. So a subtree is worn once it has doubled, once most of its objects have
    /// strayed, or once each has been replaced ten times, which does the least harm.
    static constexpr std::uint32_t insertion_wear = 20;
    static constexpr std::uint32_t removal_refund = 19;
    static constexpr std::uint32_t stray_refund = 6;
    static constexpr std::uint32_t max_wear_per_object = 10;

    // object_tree.cpp

    /// Returns false if the tree should be built afresh instead.
    [[nodiscard]] bool follow(const Frame& frame, std::span<const Change> changes);
    void edit_leaves(std::span<const Change> changes);
    void edit_leaf(const Change& change, bool all_are_marked);
    void take_out(Link link);
    void mark_vacated();
    void count_departures(std::uint32_t refund);
    void mark(std::uint32_t node);
    void mark_loss(std::uint32_t node);
    void refit();
    void refit_node(std::uint32_t node);
    void note_spread(std::uint32_t node, const PackedBox& before, const PackedBox& after);
    void take_out_strays();
    void dissolve_children(std::uint32_t node);
    [[nodiscard]] bool dissolve(std::uint32_t node);
    void insert_arrivals();
    void enter_nodes();
    void leave_nodes();
    [[nodiscard]] bool is_full(std::uint32_t child) const;
    [[nodiscard]] std::uint32_t avoid_full_child(std::uint32_t node, const LaneChoice& choice,
                                                 const PackedBox& box) const;
    [[nodiscard]] std::uint32_t descend(Descent descent, const LaneChoice& choice);
    void place_overflow();
    void put(Link link, std::uint32_t child, const PackedBox& box);
    void record_link(Link link, std::uint32_t child);
    void check_invariants(std::span<const Node> nodes, const Frame& frame) const;

    // object_treelets.cpp

    /// An item for a tree that graft() will take. `child` is an object or a node.
    [[nodiscard]] static BuildItem item_for(std::uint32_t child, const PackedBox& box);
    void rebuild(const Frame& frame);
    void queue(std::uint32_t node);
    void repair(std::size_t changes, std::size_t insertions);
    [[nodiscard]] std::size_t rebuild_treelet(std::uint32_t root);
    void graft(std::uint32_t root);
    void adopt(std::uint32_t node, const Node& content);
    [[nodiscard]] bool update_height(std::uint32_t node);
    void update_heights(std::uint32_t node);
    [[nodiscard]] std::uint32_t new_node();
    void free_node(std::uint32_t node);
    void close_gaps();

    std::shared_ptr<Workers> workers_;
    toolkit::SnapshotArray<Node> nodes_;
    std::vector<NodeState> states_;
    toolkit::SlotMap<Link> leaves_;
    /// The treelets that are due to be rebuilt, by their roots. An entry counts if that is queued.
    std::deque<std::uint32_t> worn_;
    /// In items: how far the rebuilding of treelets has overrun its budget.
    std::size_t debt_ = 0;
    /// How far nodes have spread since the last stray was chosen, where 1 earns the next.
    float spread_ = 0;

    // These are empty between builds.
    /// The nodes that are to be refitted, by their heights.
    std::vector<std::vector<std::uint32_t>> marked_;
    /// For each object that has been taken out, the lowest node that still counts it.
    std::vector<std::uint32_t> vacated_;
    /// The slots of the objects that are to be taken out and inserted again.
    std::vector<std::uint32_t> strays_;
    /// The objects that wait to be inserted.
    std::vector<BuildItem> arrivals_;
    std::vector<Descent> descents_;
    /// One for each descent.
    std::vector<LaneChoice> choices_;
    /// The indices of the descents that a step has left for its second loop.
    std::vector<std::uint32_t> set_aside_;
    std::vector<Overflow> overflow_;
    /// What graft() builds a tree over.
    std::vector<BuildItem> items_;
    std::vector<std::uint32_t> free_nodes_;

    toolkit::CheckSchedule checks_;
};

} // namespace atrium::bvh
