#pragma once

#include <optional>
#include <span>
#include <vector>

#include <atrium/container.hpp>
#include <atrium/toolkit/detail/instances.hpp>
#include <atrium/toolkit/internal/slot_map.hpp>
#include <atrium/toolkit/snapshot_array.hpp>

#include "node.hpp"

namespace atrium::bvh {

/// The top level, whose leaves are object slots. A moving object's box has room for its next few
/// moves. When it leaves that, the boxes above it are refitted, so a frame costs what changed. If
/// few move, one that strays is filed anew. Once moves, additions and removals have worn the tree,
/// it is built anew.
class ObjectTree {
public:
    using Nodes = toolkit::SnapshotArray<Node>::Published;

    explicit ObjectTree(std::shared_ptr<Workers> workers) : workers_(std::move(workers)) {}

    [[nodiscard]] Nodes apply(const Frame& frame, std::span<const Change> changes);
    /// If the root has one child, and that is an object.
    [[nodiscard]] std::optional<std::uint32_t> only_slot() const;
    [[nodiscard]] std::size_t bytes() const;

private:
    /// Where a child stands in its parent.
    struct ChildRef {
        std::uint32_t node = 0;
        std::uint32_t lane = 0;
    };
    struct LeafRecord {
        ChildRef link;
        /// As its node has it.
        Box box;
        /// The lowest corner of that, when it was put there.
        Vec3 inserted_at = Vec3::Zero();
    };
    struct NodeState {
        ChildRef link;
        float built_area = 0;
        /// How much it has grown since then, from 0 to 1.
        float degradation = 0;
    };

    /// False if it is time to build anew.
    [[nodiscard]] bool apply(const Change& change, bool may_reinsert);
    void rebuild(const Frame& frame);
    /// False if the tree would get too deep.
    [[nodiscard]] bool insert(std::uint32_t slot, const Box& box);
    void put(ChildRef link, std::uint32_t child, const Box& box);
    void record_link(ChildRef link, std::uint32_t child);
    void schedule_refit(std::uint32_t node);
    void refit();
    void refit(std::uint32_t node);
    void check_invariants(std::span<const Node> nodes, const Frame& frame) const;

    std::shared_ptr<Workers> workers_;
    toolkit::SnapshotArray<Node> nodes_;
    std::vector<NodeState> states_;
    /// By slot.
    toolkit::SlotMap<LeafRecord> leaves_;
    /// A bit for each node. Children have higher indices than their parents.
    std::vector<std::uint64_t> needs_refit_;
    double total_degradation_ = 0;
    std::size_t built_count_ = 0;
    std::size_t churn_ = 0;
    toolkit::CheckSchedule checks_;
};

} // namespace atrium::bvh
