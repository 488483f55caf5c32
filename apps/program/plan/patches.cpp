// Finds floors and storeys among the open spans of columns.cpp. A floor patch is a connected
// component of spans, found by flood fill, whose floors are nearly level with their neighbours' and
// are all covered or all uncovered. Storeys are then chosen greedily, until every covered patch
// that is large enough to walk on shows in one.

#include "patches.hpp"

#include <algorithm>
#include <cmath>

namespace atrium::plan {
namespace {

bool is_covered(const OpenSpan& gap)
{
    return gap.ceiling < infinity;
}

/// The span of a neighbouring cell that continues this floor, or null. A floor may rise by 4 cm
/// from cell to cell, or at a slope of 1.2 if that is more.
const OpenSpan* continuation(const OpenSpan& gap, std::span<const OpenSpan> beside, float step)
{
    const auto found = std::ranges::find_if(beside, [&](const OpenSpan& other) {
        return is_covered(other) == is_covered(gap) &&
               std::abs(other.floor - gap.floor) <= std::max(0.04F, 1.2F * step);
    });
    return found != beside.end() ? &*found : nullptr;
}

bool has_room_to_stand(const OpenSpan& gap)
{
    return gap.ceiling - gap.floor >= least_storey_height;
}

/// Whether there is room to stand on enough of it, as there is not on a shelf or above a ceiling.
bool is_walkable(const FloorPatch& patch, float step)
{
    // Square metres: a small room.
    constexpr float least_area = 6;
    const auto cells = std::ranges::count_if(
        patch.gaps, [](const OpenSpan* gap) { return has_room_to_stand(*gap); });
    return static_cast<float>(cells) * step * step >= least_area;
}

} // namespace

std::vector<FloorPatch> find_patches(const Grid& grid, const Columns& columns)
{
    const std::span<const OpenSpan> all = columns.all_gaps();
    std::vector<bool> seen(all.size());
    std::vector<FloorPatch> patches;
    const auto claim = [&](const OpenSpan& gap) {
        if (!seen[&gap - all.data()]) {
            seen[&gap - all.data()] = true;
            patches.back().gaps.push_back(&gap);
        }
    };
    for (const OpenSpan& seed : all) {
        if (seen[&seed - all.data()]) {
            continue;
        }
        FloorPatch& patch = patches.emplace_back();
        claim(seed);
        double floors = 0;
        int perimeter = 0;
        std::size_t area = 0;
        while (area < patch.gaps.size()) {
            const OpenSpan& gap = *patch.gaps[area++];
            floors += gap.floor;
            for (const int cell : grid.neighbours(gap.cell)) {
                if (const OpenSpan* next =
                        cell < 0 ? nullptr : continuation(gap, columns.gaps(cell), grid.step)) {
                    claim(*next);
                } else {
                    ++perimeter;
                }
            }
        }
        patch.covered = is_covered(seed);
        patch.mean_floor = static_cast<float>(floors / static_cast<double>(area));
        const float width =
            2 * grid.step * static_cast<float>(area) / static_cast<float>(perimeter);
        // The top of a wall is uncovered, and may be as wide as a corridor.
        if (width < (patch.covered ? 0.45F : 1.1F)) {
            patches.pop_back();
        }
    }
    return patches;
}

std::vector<const FloorPatch*> choose_patches(const Grid& grid, std::span<const FloorPatch> patches,
                                              float floor, const OpenSpan* underfoot)
{
    std::vector<const FloorPatch*> ranked;
    for (const FloorPatch& patch : patches) {
        ranked.push_back(&patch);
    }
    // Covered floors go first, or a low room's roof could hide that room.
    std::ranges::stable_sort(ranked, {}, [&](const FloorPatch* patch) {
        return std::pair(!patch->covered, std::abs(patch->mean_floor - floor));
    });
    std::ranges::stable_partition(ranked, [&](const FloorPatch* patch) {
        return std::ranges::find(patch->gaps, underfoot) != patch->gaps.end();
    });

    std::vector<const FloorPatch*> chosen;
    std::vector<bool> taken(grid.size());
    for (const FloorPatch* patch : ranked) {
        const auto hidden = std::ranges::count_if(
            patch->gaps, [&](const OpenSpan* gap) { return taken[gap->cell]; });
        if (hidden * (patch->covered ? 4 : 10) <= std::ssize(patch->gaps)) {
            chosen.push_back(patch);
            for (const OpenSpan* gap : patch->gaps) {
                taken[gap->cell] = true;
            }
        }
    }
    return chosen;
}

float lowest_large_floor(std::span<const FloorPatch> patches)
{
    std::size_t largest = 0;
    for (const FloorPatch& patch : patches) {
        largest = std::max(largest, patch.covered ? patch.gaps.size() : 0);
    }
    float lowest = infinity;
    for (const FloorPatch& patch : patches) {
        if (largest == 0 || (patch.covered && 4 * patch.gaps.size() >= largest)) {
            lowest = std::min(lowest, patch.mean_floor);
        }
    }
    return lowest;
}

std::vector<float> storey_floors(const Grid& grid, std::span<const FloorPatch> patches)
{
    std::vector<const FloorPatch*> unseen;
    for (const FloorPatch& patch : patches) {
        if (patch.covered && is_walkable(patch, grid.step)) {
            unseen.push_back(&patch);
        }
    }
    std::vector<float> floors;
    for (float floor = lowest_large_floor(patches);;) {
        floors.push_back(floor);
        const std::vector<const FloorPatch*> shown = choose_patches(grid, patches, floor);
        std::erase_if(unseen, [&](const FloorPatch* patch) {
            return std::abs(patch->mean_floor - floor) < least_storey_height ||
                   std::ranges::find(shown, patch) != shown.end();
        });
        if (unseen.empty()) {
            break;
        }
        floor = std::ranges::max(unseen, {}, [](const FloorPatch* patch) {
                    return patch->gaps.size();
                })->mean_floor;
    }
    std::ranges::sort(floors);
    return floors;
}

bool is_seen_from(float storey, const OpenSpan& gap)
{
    // Metres. A floor that is raised by less than this belongs to the same storey.
    constexpr float highest_dais = 0.6F;
    return gap.floor < storey + highest_dais && gap.ceiling > storey + highest_dais;
}

bool belongs_to_storey(const FloorPatch& patch, float storey, std::span<const float> floors,
                       const Columns& columns, const Grid& grid)
{
    const auto most_gaps = [&](const auto& holds) {
        return 2 * std::ranges::count_if(patch.gaps, holds) > std::ssize(patch.gaps);
    };
    if (most_gaps([&](const OpenSpan* gap) { return is_seen_from(storey, *gap); })) {
        return true;
    }
    const float nearest =
        std::ranges::min(floors, {}, [&](float each) { return std::abs(each - patch.mean_floor); });
    const auto stands_alone = [&](const OpenSpan* gap) {
        return std::ranges::none_of(columns.gaps(gap->cell), [&](const OpenSpan& other) {
            return &other != gap && is_covered(other) && has_room_to_stand(other);
        });
    };
    return is_walkable(patch, grid.step) &&
           ((patch.covered && nearest == storey) || most_gaps(stands_alone));
}

} // namespace atrium::plan
