#pragma once

#include <vector>

#include <atrium/aperture_search.hpp>

#include "rooms.hpp"

namespace atrium::rooms {

/// One region's apertures. They point into `layers`, so a copy would dangle.
struct RegionApertures {
    std::vector<Aperture> apertures;
    std::vector<ApertureLayer> layers;
};

/// Samples a region's border at every crossing, and joins neighbouring samples that are alike.
[[nodiscard]] RegionApertures find_apertures(const Rooms& rooms, RegionId region,
                                             float max_wall_thickness);

} // namespace atrium::rooms
