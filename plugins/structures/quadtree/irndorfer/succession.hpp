#pragma once

#include "plan.hpp"

namespace atrium::irndorfer {

/// How the regions of one plan follow from those of the plan before.
class Succession {
public:
    /// Both must outlive it.
    Succession(const Plan& before, const Plan& after);

    /// The id that passes to a new region, if any: that of the largest room which has more of its
    /// air there than anywhere else.
    [[nodiscard]] RegionId id_for(Label label) const;

    /// For when the new regions have their ids.
    [[nodiscard]] std::vector<RoomChange> changes() const;

private:
    /// The region of the other plan with which a room shares most.
    struct Partner {
        Label label = no_label;
        double area = 0;
    };

    const Plan& before_;
    const Plan& after_;
    /// By old label.
    std::vector<Partner> heirs_;
    /// By new label: a listed room of the old plan, the area that was in any such room, and the old
    /// room whose id it gets.
    std::vector<Partner> sources_;
    std::vector<double> areas_from_rooms_;
    std::vector<const Region*> namesakes_;
};

} // namespace atrium::irndorfer
