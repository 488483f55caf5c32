#include "succession.hpp"

namespace atrium::irndorfer {
namespace {

/// Returns the square metres that each old room shares with each new region.
std::map<std::pair<Label, Label>, double> shared_areas(const RoomPlan& before,
                                                       const RoomPlan& after)
{
    const double leaf_area = std::pow(after.settings.cell_size, 2);
    std::map<std::pair<Label, Label>, double> areas;
    NodeIndex counterpart = 0;
    for (NodeIndex leaf = 0; leaf < before.labelling.labels.size(); ++leaf) {
        const Label room = before.labelling.labels[leaf];
        if (room == no_label || room == outside_label) {
            continue;
        }
        const Extent square = before.tree.square_of(leaf);
        double beyond_root = square.volume();
        const auto count = [&](NodeIndex other) {
            const double shared = after.tree.square_of(other).intersection(square).volume();
            beyond_root -= shared;
            if (const Label label = after.labelling.labels[other]; label != no_label) {
                areas[{room, label}] += shared * leaf_area;
            }
        };
        counterpart = after.tree.enclosing(square, counterpart);
        after.tree.visit_within(square, count, counterpart);
        if (beyond_root > 0) {
            areas[{room, outside_label}] += beyond_root * leaf_area;
        }
    }
    return areas;
}

bool lists(const RoomPlan& plan, RegionId id)
{
    return std::ranges::binary_search(plan.listed, id, {}, &Region::id);
}

} // namespace

RegionMatching::RegionMatching(const RoomPlan& before, const RoomPlan& after)
    : before_(before), after_(after), successors_(before.labelling.regions.size()),
      sources_(after.labelling.regions.size()), areas_from_rooms_(sources_.size()),
      id_donors_(sources_.size())
{
    for (const auto& [labels, area] : shared_areas(before, after)) {
        const auto [was, is] = labels;
        if (area > successors_[was].area) {
            successors_[was] = {is, area};
        }
        if (!is_pocket(before.labelling.regions[was])) {
            areas_from_rooms_[is] += area;
            if (area > sources_[is].area) {
                sources_[is] = {was, area};
            }
        }
    }
    for (const auto& [id, was] : before.labels_by_id) {
        if (const Label successor = successors_[was].label; successor != no_label) {
            const Region& room = before.labelling.regions[was];
            if (id_donors_[successor] == nullptr || room.area > id_donors_[successor]->area) {
                id_donors_[successor] = &room;
            }
        }
    }
}

RegionId RegionMatching::id_for(Label label) const
{
    return id_donors_[label] != nullptr ? id_donors_[label]->id : no_region;
}

std::vector<RoomChange> RegionMatching::changes() const
{
    using enum RoomChange::Kind;
    std::vector<RoomChange> changes;
    for (const Region& room : after_.listed) {
        if (lists(before_, room.id)) {
            continue;
        }
        const Label label = after_.labels_by_id.at(room.id);
        changes.push_back(
            areas_from_rooms_[label] > room.area / 2
                ? RoomChange{split, room.id, before_.labelling.regions[sources_[label].label].id}
                : RoomChange{appeared, room.id});
    }
    for (const Region& room : before_.listed) {
        if (lists(after_, room.id)) {
            continue;
        }
        const Label successor = successors_[before_.labels_by_id.at(room.id)].label;
        const bool in_a_room = successor != no_label && successor != outside_label &&
                               !is_pocket(after_.labelling.regions[successor]);
        changes.push_back(in_a_room
                              ? RoomChange{merged, room.id, after_.labelling.regions[successor].id}
                              : RoomChange{vanished, room.id});
    }
    return changes;
}

} // namespace atrium::irndorfer
