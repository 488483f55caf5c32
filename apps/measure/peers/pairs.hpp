#pragma once

#include <atrium/collision.hpp>

#include "benchmark.hpp"

namespace atrium::measure {

/// Two props by their numbers, the lower first.
using PropPair = std::pair<std::uint32_t, std::uint32_t>;

/// Compares the pairs of a world with a peer's. They may differ only in pairs that barely touch:
/// those for which scaling both props by a hundredth changes the answer. `scene` is as the world
/// is.
void compare_pairs(Benchmark& benchmark, const TestScene& scene, TestWorld& own,
                   std::span<const ObjectPair> found, const PairSearch& search,
                   std::vector<PropPair> peer);

/// The bounds of a prop's turned bounds.
[[nodiscard]] inline Box bounds_of(const Prop& prop, const Box& local)
{
    const Eigen::Matrix3f turn = prop.rotation.toRotationMatrix();
    const Vec3 centre = prop.position + turn * local.center();
    const Vec3 reach = turn.cwiseAbs() * (local.sizes() / 2);
    return {centre - reach, centre + reach};
}

} // namespace atrium::measure
