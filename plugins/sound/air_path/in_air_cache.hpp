#pragma once

#include <set>
#include <tuple>

#include <atrium/air_path.hpp>

namespace atrium::sound::air {

/// Remembers endpoints that were found to be in the air. The test takes three occlusion queries,
/// and most sources stand still and are asked about often.
class InAirCache {
public:
    [[nodiscard]] bool contains(const Endpoint& end) const { return ends_.contains(key_of(end)); }
    void add(const Endpoint& end);
    /// Forgets the endpoints that an object with these bounds may have buried.
    void forget(const Box& bounds);
    void clear() { ends_.clear(); }

private:
    /// Ordered by x first, so that `forget` looks at only one slab of the world.
    using Key = std::tuple<float, float, float, ObjectId>;

    [[nodiscard]] static Key key_of(const Endpoint& end)
    {
        return {end.position.x(), end.position.y(), end.position.z(), end.object};
    }

    std::set<Key> ends_;
};

} // namespace atrium::sound::air
