#pragma once

#include <utility>
#include <vector>

#include <atrium/structure.hpp>
#include <atrium/toolkit/internal/slot_map.hpp>

#include "loose_octree.hpp"

namespace atrium::octree {

/// A LooseOctree with Lee and Park's temporal bounding volumes. An object that has a top speed is
/// filed under all the space that it could reach before some time, and its moves cost the tree
/// nothing until then. One that leaves that space all the same is filed again at once.
class TemporalOctree {
public:
    struct View : LooseOctree::View {
        /// Since the tree was made: how often an object was filed again, and how often that put it
        /// in another cell.
        [[nodiscard]] Value statistics() const
        {
            return Value::map(
                {{"reinsertions", reinsertions}, {"changes_of_cell", changes_of_cell}});
        }

        std::uint64_t reinsertions = 0;
        std::uint64_t changes_of_cell = 0;
    };

    void prepare(std::span<const Change> changes, float dt);
    void insert(std::uint32_t slot, const Box& bounds);
    void move(std::uint32_t slot, const Box& bounds);
    void remove(std::uint32_t slot);

    [[nodiscard]] View publish();
    [[nodiscard]] std::size_t bytes() const;
    void check_invariants() const;

private:
    struct TrackedObject {
        Box bounds;
        /// What the tree has it under.
        Box volume;
        float top_speed = 0;
        /// Whether it has moved since it was filed.
        bool has_moved = false;
        /// Infinite if it has no volume.
        double expiry = infinity;
    };
    /// A time and a slot. One whose time is no longer its mover's is passed over.
    using Expiry = std::pair<double, std::uint32_t>;

    /// Files it under a new volume if `expects_motion`, and else under its bounds.
    void reinsert(std::uint32_t slot, bool expects_motion);

    LooseOctree tree_;
    toolkit::SlotMap<TrackedObject> objects_;
    /// A binary heap, the earliest first.
    std::vector<Expiry> expiries_;
    double now_ = 0;
    float dt_ = 0;
    std::uint64_t reinsertions_ = 0;
    std::uint64_t changes_of_cell_ = 0;
};

} // namespace atrium::octree
