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

/// The top level, whose leaves are object slots. object_tree.cpp says how it is kept current.
class ObjectTree {
public:
    using Nodes = toolkit::SnapshotArray<Node>::Published;

    explicit ObjectTree(std::shared_ptr<Workers> workers) : workers_(std::move(workers)) {}

    /// Takes a build's changes, and publishes the tree.
    [[nodiscard]] Nodes apply(const Frame& frame, std::span<const Change> changes);
    /// The slot of the root's only child, if it has just one and that is an object.
    [[nodiscard]] std::optional<std::uint32_t> only_slot() const;
    [[nodiscard]] std::size_t bytes() const;

private:
    /// Where a node or an object is linked into its parent.
    struct ChildRef {
        std::uint32_t node = 0;
        std::uint32_t lane = 0;
    };
    struct LeafRecord {
        ChildRef link;
        /// The fattened box that its node holds.
        Box box;
        /// The lowest corner of that box when the object was last inserted.
        Vec3 inserted_at = Vec3::Zero();
    };
    struct NodeState {
        ChildRef link;
        float built_area = 0;
        /// How much its area has grown since it was built, from 0 to 1.
        float degradation = 0;
    };

    /// Returns false if it is time to rebuild the tree.
    [[nodiscard]] bool apply(const Change& change, bool may_reinsert);
    void rebuild(const Frame& frame);
    /// Returns false if the tree would get too deep.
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
    toolkit::SlotMap<LeafRecord> leaves_;
    /// A bit for each node. Children have higher indices than their parents.
    std::vector<std::uint64_t> needs_refit_;
    double total_degradation_ = 0;
    /// How many objects the last rebuild had.
    std::size_t built_count_ = 0;
    /// How many have been added, removed or reinserted since.
    std::size_t churn_ = 0;
    toolkit::CheckSchedule checks_;
};

} // namespace atrium::bvh
