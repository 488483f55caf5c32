#include "patches.hpp"

#include <algorithm>
#include <cmath>

namespace atrium::plan {
namespace {

bool is_covered(const Gap& gap)
{
    return gap.ceiling < infinity;
}

/// Null if the floor of `gap` does not go on in that cell.
const Gap* continuation(const Gap& gap, std::span<const Gap> beside, float step)
{
    const auto found = std::ranges::find_if(beside, [&](const Gap& other) {
        return is_covered(other) == is_covered(gap) &&
               std::abs(other.floor - gap.floor) <= std::max(0.04F, 1.2F * step);
    });
    return found != beside.end() ? &*found : nullptr;
}

bool has_room_to_stand(const Gap& gap)
{
    return gap.ceiling - gap.floor >= least_storey_height;
}

/// Whether there is room to stand on enough of it, as there is not on a shelf or above a ceiling.
bool is_a_place(const Patch& patch, float step)
{
    constexpr float least_area = 6;
    const auto cells =
        std::ranges::count_if(patch.gaps, [](const Gap* gap) { return has_room_to_stand(*gap); });
    return static_cast<float>(cells) * step * step >= least_area;
}

} // namespace

std::vector<Patch> find_patches(const Grid& grid, const Columns& columns)
{
    const std::span<const Gap> all = columns.all_gaps();
    std::vector<bool> seen(all.size());
    std::vector<Patch> patches;
    const auto claim = [&](const Gap& gap) {
        if (!seen[&gap - all.data()]) {
            seen[&gap - all.data()] = true;
            patches.back().gaps.push_back(&gap);
        }
    };
    for (const Gap& seed : all) {
        if (seen[&seed - all.data()]) {
            continue;
        }
        Patch& patch = patches.emplace_back();
        claim(seed);
        double floors = 0;
        int perimeter = 0;
        std::size_t area = 0;
        while (area < patch.gaps.size()) {
            const Gap& gap = *patch.gaps[area++];
            floors += gap.floor;
            for (const int cell : grid.neighbours(gap.cell)) {
                if (const Gap* next =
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

std::vector<const Patch*> choose_patches(const Grid& grid, std::span<const Patch> patches,
                                         float floor, const Gap* underfoot)
{
    std::vector<const Patch*> ranked;
    for (const Patch& patch : patches) {
        ranked.push_back(&patch);
    }
    // Covered floors go first, or a low room's roof could hide that room.
    std::ranges::stable_sort(ranked, {}, [&](const Patch* patch) {
        return std::pair(!patch->covered, std::abs(patch->mean_floor - floor));
    });
    std::ranges::stable_partition(ranked, [&](const Patch* patch) {
        return std::ranges::find(patch->gaps, underfoot) != patch->gaps.end();
    });

    std::vector<const Patch*> chosen;
    std::vector<bool> taken(grid.size());
    for (const Patch* patch : ranked) {
        const auto hidden =
            std::ranges::count_if(patch->gaps, [&](const Gap* gap) { return taken[gap->cell]; });
        if (hidden * (patch->covered ? 4 : 10) <= std::ssize(patch->gaps)) {
            chosen.push_back(patch);
            for (const Gap* gap : patch->gaps) {
                taken[gap->cell] = true;
            }
        }
    }
    return chosen;
}

float lowest_large_floor(std::span<const Patch> patches)
{
    std::size_t largest = 0;
    for (const Patch& patch : patches) {
        largest = std::max(largest, patch.covered ? patch.gaps.size() : 0);
    }
    float lowest = infinity;
    for (const Patch& patch : patches) {
        if (largest == 0 || (patch.covered && 4 * patch.gaps.size() >= largest)) {
            lowest = std::min(lowest, patch.mean_floor);
        }
    }
    return lowest;
}

std::vector<float> storey_floors(const Grid& grid, std::span<const Patch> patches)
{
    std::vector<const Patch*> unseen;
    for (const Patch& patch : patches) {
        if (patch.covered && is_a_place(patch, grid.step)) {
            unseen.push_back(&patch);
        }
    }
    std::vector<float> floors;
    for (float floor = lowest_large_floor(patches);;) {
        floors.push_back(floor);
        const std::vector<const Patch*> shown = choose_patches(grid, patches, floor);
        std::erase_if(unseen, [&](const Patch* patch) {
            return std::abs(patch->mean_floor - floor) < least_storey_height ||
                   std::ranges::find(shown, patch) != shown.end();
        });
        if (unseen.empty()) {
            break;
        }
        floor = std::ranges::max(unseen, {}, [](const Patch* patch) {
                    return patch->gaps.size();
                })->mean_floor;
    }
    std::ranges::sort(floors);
    return floors;
}

bool is_seen_from(float storey, const Gap& gap)
{
    constexpr float highest_dais = 0.6F;
    return gap.floor < storey + highest_dais && gap.ceiling > storey + highest_dais;
}

bool belongs_to_storey(const Patch& patch, float storey, std::span<const float> floors,
                       const Columns& columns, const Grid& grid)
{
    const auto most_gaps = [&](const auto& holds) {
        return 2 * std::ranges::count_if(patch.gaps, holds) > std::ssize(patch.gaps);
    };
    if (most_gaps([&](const Gap* gap) { return is_seen_from(storey, *gap); })) {
        return true;
    }
    const float nearest =
        std::ranges::min(floors, {}, [&](float each) { return std::abs(each - patch.mean_floor); });
    const auto stands_alone = [&](const Gap* gap) {
        return std::ranges::none_of(columns.gaps(gap->cell), [&](const Gap& other) {
            return &other != gap && is_covered(other) && has_room_to_stand(other);
        });
    };
    return is_a_place(patch, grid.step) &&
           ((patch.covered && nearest == storey) || most_gaps(stands_alone));
}

} // namespace atrium::plan
