#pragma once

#include <map>
#include <set>

#include <plan/floor_plan.hpp>

namespace atrium::plan {

/// Red, green and blue, from 0 to 255.
using Colour = Eigen::Array3f;

/// Gives each room a colour unlike its neighbours', which it keeps on every storey.
class RoomColours {
public:
    /// Rooms with an aperture between them are neighbours, if ApertureSearch is bound.
    explicit RoomColours(World& world);

    /// Colours the rooms that this storey is the first to show. Those that lie next to each other
    /// on it are neighbours too, however thick the wall.
    void add(const FloorPlan& floor_plan);

    [[nodiscard]] Colour of(RegionId room) const;

private:
    void join(RegionId one, RegionId other);
    [[nodiscard]] std::size_t best_for(RegionId room);

    std::map<RegionId, std::set<RegionId>> neighbours_;
    /// Places in the palette.
    std::map<RegionId, std::size_t> chosen_;
};

} // namespace atrium::plan
