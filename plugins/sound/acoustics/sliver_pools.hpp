#pragma once

#include <span>
#include <vector>

#include <atrium/aperture_search.hpp>

namespace atrium::sound::acoustics {

/// Square metres. A smaller wall is a sliver: a cell or two at a corner or on a curve, whose layers
/// may be far too thin.
inline constexpr float least_wall_area = 0.2F;

/// An aperture, which may stand for several slivers.
struct PooledAperture : Aperture {
    /// If so, `area` is their sum, and all else is the largest one's.
    bool is_a_pool = false;
};

/// A curved wall comes as thousands of slivers, which would take milliseconds to read. So in a room
/// with many apertures, the slivers that are alike and lie close together are pooled.
[[nodiscard]] std::vector<PooledAperture> pool_slivers(std::span<const Aperture> apertures);

} // namespace atrium::sound::acoustics
