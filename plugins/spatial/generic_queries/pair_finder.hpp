#pragma once

#include <vector>

#include <atrium/container.hpp>

#include "broad_phase.hpp"
#include "narrow_phase.hpp"

namespace atrium::generic {

/// Answers Collision::pairs and Collision::collide for one handle.
class PairFinder {
public:
    /// Call this for each new snapshot.
    void attach(const QueryInputs& inputs);
    [[nodiscard]] std::span<const ObjectPair> pairs(const PairSearch& search);
    [[nodiscard]] bool collide(ObjectId a, ObjectId b);

private:
    [[nodiscard]] bool touch(const Object& older, const Object& newer);
    void find_pairs_in_region(const PairSearch& search);
    void choose_objects(const PairSearch& search);

    const Traversal* geometry_ = nullptr;
    NarrowPhase narrow_phase_;
    BroadPhase broad_phase_;
    std::vector<const Object*> by_age_;
    std::vector<const Object*> near_;
    std::vector<ObjectPair> pairs_;
};

} // namespace atrium::generic
