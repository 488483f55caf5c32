#pragma once

#include <vector>

#include <atrium/aperture_search.hpp>

#include "locator.hpp"

namespace atrium::rooms {

/// Looks through walls. It owns scratch space, so it belongs to one thread.
class WallProbe {
public:
    WallProbe(const Rooms& rooms, float max_thickness)
        : rooms_(rooms), max_thickness_(max_thickness), cells_(rooms.map)
    {
    }

    /// The other region behind the wall at `surface`, which borders on `from`, or no_region.
    /// `normal` points into the wall. Pockets and cracks count as hollows of the wall, so a pocket
    /// is the answer only if nothing else lies behind it.
    [[nodiscard]] RegionId look_through(RegionId from, const Point& surface, const Point& normal);

    /// Of the wall before the last region found.
    [[nodiscard]] std::span<const ApertureLayer> layers() const { return layers_; }

private:
    [[nodiscard]] bool passes_another_region(RegionId from, const Point& surface,
                                             const Point& normal);
    /// Adds what a layer has beyond `reached`, where the last one ended.
    void add_layer(const Layer& layer, float reached, float tolerance);

    const Rooms& rooms_;
    float max_thickness_;
    CellReader cells_;
    toolkit::MatterFinder matter_;
    Locator locator_;
    std::vector<ApertureLayer> layers_;
};

} // namespace atrium::rooms
