#pragma once

#include <array>
#include <optional>
#include <vector>

#include <atrium/collision.hpp>
#include <atrium/traversal.hpp>

namespace atrium::generic {

/// The broad phase: the pairs whose bounds touch, of objects that are on some layer and not wholly
/// of air. It keeps its list from one snapshot to the next, and looks again only round the objects
/// that have changed.
class NearPairs {
public:
    struct Facts {
        /// Their `order`s.
        std::array<std::uint64_t, 2> ages;
        std::array<LayerMask, 2> layers;
        /// For whoever finds that out. It stands until either object changes.
        std::optional<bool> collide;
    };
    /// Ordered by age. The ids are apart, so that they can be handed out as they are.
    struct List {
        std::vector<ObjectPair> ids;
        /// Each leads to its pair's facts, which stay where they are as pairs come and go.
        std::vector<std::uint32_t> records;
        std::vector<Facts> facts;

        [[nodiscard]] Facts& facts_of(std::size_t pair) { return facts[records[pair]]; }
    };

    void follow(const Snapshot& snapshot);
    /// Of the snapshot last followed, whose structure this is.
    [[nodiscard]] List& current(const Traversal& geometry);

private:
    struct Found {
        Facts facts;
        ObjectPair ids;
    };

    void find_all(const Traversal& geometry);
    void find_changed(const Traversal& geometry);
    void find_round(const Traversal& geometry, const Object& object,
                    FunctionRef<bool(const Object&)> counts);
    void consider(const Object& a, const Object& b);
    /// Merges `found_` into the list, and drops the pairs at `stale_`.
    void merge();
    void drop_stale();
    [[nodiscard]] std::uint32_t record(const Facts& facts);
    void insert_found();

    std::optional<Snapshot> followed_;
    /// Whether `list_` is right but for the slots of `changed_`.
    bool is_usable_ = false;
    List list_;
    std::vector<ObjectId> changed_;
    /// By slot. It covers those in the list.
    std::vector<std::uint8_t> is_changed_;
    std::vector<std::uint32_t> stale_;
    std::vector<Found> found_;
    std::vector<std::uint32_t> free_records_;
};

} // namespace atrium::generic
