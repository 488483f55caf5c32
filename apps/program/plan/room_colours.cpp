// Colours the rooms of a plan by greedy graph colouring, in order of falling degree, so that
// neighbouring rooms look different.

#include <plan/room_colours.hpp>

#include <algorithm>
#include <queue>

#include <atrium/aperture_search.hpp>
#include <atrium/container.hpp>

namespace atrium::plan {
namespace {

/// Pale enough to write on, and none is the outside's green.
const std::array<Colour, 12>& palette()
{
    static const std::array<Colour, 12> colours{{{160, 200, 236},
                                                 {250, 204, 148},
                                                 {203, 180, 232},
                                                 {146, 218, 200},
                                                 {245, 172, 172},
                                                 {242, 230, 136},
                                                 {182, 216, 138},
                                                 {240, 182, 222},
                                                 {208, 184, 156},
                                                 {152, 224, 238},
                                                 {170, 176, 236},
                                                 {190, 198, 204}}};
    return colours;
}

/// Each cell's nearest room, or the outside.
std::vector<RegionId> nearest_regions(const FloorPlan& floor_plan)
{
    std::set<RegionId> listed;
    for (const Region& region : floor_plan.regions) {
        listed.insert(region.id);
    }
    std::vector<RegionId> nearest(floor_plan.cells.size(), no_region);
    std::queue<int> frontier;
    for (int cell = 0; cell < floor_plan.grid.size(); ++cell) {
        if (floor_plan.cells[cell].fill == Fill::floor &&
            listed.contains(floor_plan.cells[cell].region)) {
            nearest[cell] = floor_plan.cells[cell].region;
            frontier.push(cell);
        }
    }
    for (; !frontier.empty(); frontier.pop()) {
        for (const int cell : floor_plan.grid.neighbours(frontier.front())) {
            if (cell >= 0 && nearest[cell] == no_region) {
                nearest[cell] = nearest[frontier.front()];
                frontier.push(cell);
            }
        }
    }
    return nearest;
}

} // namespace

RoomColours::RoomColours(World& world)
{
    if (!world.service<Container>().is_bound("ApertureSearch")) {
        return;
    }
    auto lookup = world.query<RegionLookup>();
    auto search = world.query<ApertureSearch>();
    world.settle();
    for (const Region& room : lookup.all().subspan(1)) {
        for (const Aperture& aperture : search.of(room.id)) {
            join(room.id, aperture.to);
        }
    }
}

void RoomColours::add(const FloorPlan& floor_plan)
{
    const std::vector<RegionId> nearest = nearest_regions(floor_plan);
    std::set<RegionId> shown;
    for (int cell = 0; cell < floor_plan.grid.size(); ++cell) {
        shown.insert(nearest[cell]);
        for (const int other : floor_plan.grid.neighbours(cell)) {
            if (other > cell && nearest[other] != nearest[cell]) {
                join(nearest[cell], nearest[other]);
            }
        }
    }
    std::vector<RegionId> rooms;
    for (const Region& region : floor_plan.regions) {
        if (!region.outside && shown.contains(region.id) && !chosen_.contains(region.id)) {
            rooms.push_back(region.id);
        }
    }
    // Those with the most neighbours choose while they still have a choice.
    std::ranges::stable_sort(rooms, std::greater(),
                             [&](RegionId room) { return neighbours_[room].size(); });
    for (const RegionId room : rooms) {
        const std::size_t colour = best_for(room);
        chosen_[room] = colour;
    }
}

Colour RoomColours::of(RegionId room) const
{
    return palette().at(chosen_.at(room));
}

void RoomColours::join(RegionId one, RegionId other)
{
    neighbours_[one].insert(other);
    neighbours_[other].insert(one);
}

/// The least used of the colours that are plainly unlike every neighbour's, or else the most
/// unlike.
std::size_t RoomColours::best_for(RegionId room)
{
    constexpr float plainly_unlike = 55;
    std::vector<std::pair<float, int>> faults(palette().size(), {-plainly_unlike, 0});
    for (const auto& [other, colour] : chosen_) {
        ++faults[colour].second;
        if (!neighbours_[room].contains(other)) {
            continue;
        }
        for (std::size_t i = 0; i < faults.size(); ++i) {
            const float apart = (palette().at(i) - palette().at(colour)).matrix().norm();
            faults[i].first = std::max(faults[i].first, -apart);
        }
    }
    return std::ranges::min_element(faults) - faults.begin();
}

} // namespace atrium::plan
