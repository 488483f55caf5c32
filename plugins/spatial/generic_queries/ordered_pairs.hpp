#pragma once

#include <array>
#include <span>
#include <vector>

#include <atrium/collision.hpp>

namespace atrium::generic {

/// A list of pairs in the order that Collision::pairs promises, which is edited in place.
class OrderedPairs {
public:
    /// The Object::order of the older object, and then of the newer.
    using Key = std::array<std::uint64_t, 2>;

    /// Notes that a pair is to be removed if the list has it, and added if not. Two such notes of
    /// one pair cancel, and there must not be a third before apply().
    void toggle(const Key& key, const ObjectPair& ids) { toggles_.push_back({key, ids}); }
    /// Carries out the toggles. Each costs a binary search, and the pairs behind the first of them
    /// are moved in blocks.
    [[nodiscard]] std::span<const ObjectPair> apply();
    void clear();

private:
    struct Toggle {
        Key key;
        ObjectPair ids;
    };

    void remove_found();
    void insert_rest();

    std::vector<Key> keys_;
    /// An array of its own, so that a query can return it without a copy.
    std::vector<ObjectPair> ids_;
    std::vector<Toggle> toggles_;
};

} // namespace atrium::generic
