#pragma once

#include <array>
#include <optional>
#include <vector>

#include <atrium/collision.hpp>
#include <atrium/traversal.hpp>

namespace atrium::generic {

/// Lists the pairs of objects whose bounding boxes touch. It leaves out objects that are on no
/// layer or are wholly of air. The list is kept from one snapshot to the next, and is updated only
/// around the objects that have changed.
class BroadPhase {
public:
    /// What is known about one pair. The older object comes first in each array.
    struct PairState {
        /// Each object's Object::order, which is the list's sort key.
        std::array<std::uint64_t, 2> orders;
        std::array<LayerMask, 2> layers;
        /// The narrow phase's result, which the caller caches here. It is reset when either object
        /// changes.
        std::optional<bool> collide;
    };
    /// The pairs, sorted by age. The ids have an array of their own so that a query can return them
    /// without a copy.
    struct PairList {
        std::vector<ObjectPair> ids;
        /// For each pair, an index into `states`. That is a pool, so the larger records stay in
        /// place as pairs come and go.
        std::vector<std::uint32_t> state_indices;
        std::vector<PairState> states;

        [[nodiscard]] PairState& state_of(std::size_t pair) { return states[state_indices[pair]]; }
    };

    /// Notes which objects differ in a new snapshot. The search itself waits for current().
    void follow(const Snapshot& snapshot);
    /// Brings the list up to date. `geometry` must belong to the snapshot that was last followed.
    [[nodiscard]] PairList& current(const Traversal& geometry);

private:
    struct Candidate {
        PairState state;
        ObjectPair ids;
    };

    void find_all(const Traversal& geometry);
    void find_changed(const Traversal& geometry);
    void find_neighbours(const Traversal& geometry, const Object& object,
                         FunctionRef<bool(const Object&)> accepts);
    void consider(const Object& a, const Object& b);
    /// Merges `found_` into the list, and drops those pairs at `stale_` that were not found again.
    void merge();
    void drop_stale();
    [[nodiscard]] std::uint32_t store_state(const PairState& state);
    void insert_found();
    /// Checks the invariants that broad_phase.cpp lists.
    [[nodiscard]] bool is_consistent() const;

    std::optional<Snapshot> followed_;
    /// Whether `list_` is right except for pairs with an object in `changed_`. It is false during
    /// an update, so that an exception leads to a full search next time.
    bool is_usable_ = false;
    PairList list_;
    std::vector<ObjectId> changed_;
    /// Scratch marks by object slot. They are all zero between updates.
    std::vector<std::uint8_t> is_changed_;
    /// The positions in the list, ascending, of the pairs with a changed object.
    std::vector<std::uint32_t> stale_;
    std::vector<Candidate> found_;
    /// The unused indices of `list_.states`.
    std::vector<std::uint32_t> free_states_;
};

} // namespace atrium::generic
