#include "sliver_pools.hpp"

#include <array>
#include <cstdint>
#include <map>

namespace atrium::sound::acoustics {

std::vector<PooledAperture> pool_slivers(std::span<const Aperture> apertures)
{
    // So many are quick to read as they are. The largest come first.
    constexpr std::size_t most_unpooled = 256;
    // Metres along each side of the cubes within which slivers are pooled.
    constexpr float pool_size = 4;

    std::vector<PooledAperture> kept;
    std::map<std::array<std::int64_t, 6>, std::size_t> pools;
    for (const Aperture& aperture : apertures) {
        if (kept.size() >= most_unpooled && aperture.area < least_wall_area &&
            aperture.layers.size() == 1) {
            const Eigen::Array3i cube = (aperture.center / pool_size).array().floor().cast<int>();
            Eigen::Index axis = 0;
            aperture.normal.cwiseAbs().maxCoeff(&axis);
            const Eigen::Index facing = aperture.normal[axis] < 0 ? axis : axis + 3;
            const auto [pool, is_new] =
                pools.try_emplace({cube.x(), cube.y(), cube.z(), facing, aperture.to,
                                   aperture.layers.front().material},
                                  kept.size());
            if (!is_new) {
                kept[pool->second].area += aperture.area;
                kept[pool->second].is_a_pool = true;
                continue;
            }
        }
        kept.push_back({aperture});
    }
    return kept;
}

} // namespace atrium::sound::acoustics
