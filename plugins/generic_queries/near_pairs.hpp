#pragma once

#include <optional>
#include <vector>

#include <atrium/collision.hpp>
#include <atrium/traversal.hpp>

namespace atrium::generic {

/// Two objects whose bounds touch, neither wholly of air.
struct NearPair {
    /// Their `order`s.
    std::pair<std::uint64_t, std::uint64_t> ages;
    ObjectPair ids;
    std::pair<LayerMask, LayerMask> layers;
    /// For whoever finds that out. It stands until either object changes.
    std::optional<bool> collide{};
};

/// The broad phase. It keeps its list from one snapshot to the next, and looks again only round the
/// objects that have changed.
class NearPairs {
public:
    void follow(const Snapshot& snapshot);
    /// Of the snapshot last followed, whose structure this is. They are ordered by age.
    [[nodiscard]] std::span<NearPair> current(const Traversal& geometry);

private:
    void find_all(const Traversal& geometry);
    void find_changed(const Traversal& geometry);
    void find_round(const Traversal& geometry, const Object& object,
                    FunctionRef<bool(const Object&)> counts);
    void consider(const Object& a, const Object& b);

    std::optional<Snapshot> followed_;
    /// Whether `pairs_` is right but for the slots of `changed_`.
    bool is_usable_ = false;
    std::vector<NearPair> pairs_;
    std::vector<ObjectId> changed_;
    /// A bit for each slot.
    std::vector<std::uint64_t> is_changed_;
    std::vector<NearPair> found_;
};

} // namespace atrium::generic
