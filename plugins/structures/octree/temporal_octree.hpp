#pragma once

#include <utility>
#include <vector>

#include <atrium/structure.hpp>
#include <atrium/toolkit/internal/slot_map.hpp>

#include "loose_octree.hpp"

namespace atrium::octree {

/// A LooseOctree with temporal bounding volumes.
class TemporalOctree {
public:
    struct View : LooseOctree::View {
        /// How often an object was reinserted since the tree was made, and how often that put it in
        /// another cell.
        [[nodiscard]] Value statistics() const
        {
            return Value::map(
                {{"reinsertions", reinsertions}, {"changes_of_cell", changes_of_cell}});
        }

        std::uint64_t reinsertions = 0;
        std::uint64_t changes_of_cell = 0;
    };

    /// Advances the clock, notes each object's top speed, and forgets the objects that are removed.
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
        /// The box that the tree holds for it.
        Box volume;
        float top_speed = 0;
        /// Whether it has moved since it was last inserted.
        bool has_moved = false;
        /// When its volume expires, in seconds. It is infinite if the volume is just its bounds.
        double expiry = infinity;
    };
    /// A time and a slot. It is stale, and is skipped, if that object's expiry is another time.
    using Expiry = std::pair<double, std::uint32_t>;

    /// Reinserts an object, under a new volume if `expects_motion`, and otherwise under its bounds.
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
