#pragma once

#include "plan.hpp"

namespace atrium::irndorfer {

/// How the regions of one plan follow from those of the plan before.
class RegionMatching {
public:
    /// Both must outlive it.
    RegionMatching(const RoomPlan& before, const RoomPlan& after);

    /// The id that passes to a new region, if any: that of the largest room which has more of its
    /// air there than anywhere else.
    [[nodiscard]] RegionId id_for(Label label) const;

    /// For when the new regions have their ids.
    [[nodiscard]] std::vector<RoomChange> changes() const;

private:
    /// The region of the other plan with which a room shares most.
    struct BestOverlap {
        Label label = no_label;
        double area = 0;
    };

    const RoomPlan& before_;
    const RoomPlan& after_;
    /// By old label.
    std::vector<BestOverlap> successors_;
    /// By new label: a listed room of the old plan, the area that was in any such room, and the old
    /// room whose id it gets.
    std::vector<BestOverlap> sources_;
    std::vector<double> areas_from_rooms_;
    std::vector<const Region*> id_donors_;
};

} // namespace atrium::irndorfer
