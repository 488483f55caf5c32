#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include <atrium/acoustics.hpp>

#include "geometry_queries.hpp"

namespace atrium::sound::acoustics {

/// Finds what stands between each source and the surface that echoes. See echo_occlusion.cpp.
class EchoOcclusion {
public:
    /// Sets Propagation::echo_extra_loss_db. `points` is what EchoFinder::points gave.
    void apply(GeometryQueries& geometry, std::span<const Vec3> points,
               std::span<const FollowedSource> sources, std::span<Propagation> heard, float dt);

private:
    /// The share of `points` that a source can see.
    [[nodiscard]] static float share_seen(GeometryQueries& geometry, std::span<const Vec3> points,
                                          const Endpoint& source);

    /// That share for each source that has been tested, by its id.
    std::unordered_map<std::uint64_t, float> seen_;
    /// The indices of the call's sources, in the order of their ids.
    std::vector<std::size_t> by_id_;
    /// How many sources may be tested again, and the place of the last in `by_id_`.
    float turns_ = 0;
    std::size_t next_ = 0;
};

} // namespace atrium::sound::acoustics
