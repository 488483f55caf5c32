#pragma once

#include "plan.hpp"

namespace atrium::irndorfer {

/// Matches the regions of a plan to those of the plan before, by greatest shared area, so that ids
/// stay stable across edits.
class RegionMatching {
public:
    /// Both plans must outlive it.
    RegionMatching(const RoomPlan& before, const RoomPlan& after);

    /// Returns the id that a new region inherits, or no_region. It is that of the largest old room
    /// which has more of its area there than anywhere else.
    [[nodiscard]] RegionId id_for(Label label) const;

    /// Returns the rooms that appeared, split off, merged or vanished. The new regions must have
    /// their ids.
    [[nodiscard]] std::vector<RoomChange> changes() const;

private:
    /// The region of the other plan with which a room shares most.
    struct BestOverlap {
        Label label = no_label;
        double area = 0;
    };

    const RoomPlan& before_;
    const RoomPlan& after_;
    /// For each old label, the new region that has most of its area.
    std::vector<BestOverlap> successors_;
    /// For each new label: the listed old room that gave it the most area, the area that it got
    /// from all such rooms, and the old room whose id it inherits.
    std::vector<BestOverlap> sources_;
    std::vector<double> areas_from_rooms_;
    std::vector<const Region*> id_donors_;
};

} // namespace atrium::irndorfer
