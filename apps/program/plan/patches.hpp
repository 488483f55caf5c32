#pragma once

#include <vector>

#include "columns.hpp"

namespace atrium::plan {

/// Metres: about the least height in which a person can stand.
inline constexpr float least_storey_height = 1.7F;

/// Open spans whose floors continue one another.
struct FloorPatch {
    std::vector<const OpenSpan*> gaps;
    bool covered = false;
    float mean_floor = 0;
};

/// Finds the patches that are wide enough to be a floor, and not a sill or the top of a wall.
[[nodiscard]] std::vector<FloorPatch> find_patches(const Grid& grid, const Columns& columns);

/// The patches that make one storey, in the order in which to lay them: nearest to that floor
/// first, and none that lies over or under an earlier one. The patch of `underfoot` leads.
[[nodiscard]] std::vector<const FloorPatch*> choose_patches(const Grid& grid,
                                                            std::span<const FloorPatch> patches,
                                                            float floor,
                                                            const OpenSpan* underfoot = nullptr);

[[nodiscard]] float lowest_large_floor(std::span<const FloorPatch> patches);

/// The floors of as many storeys as it takes to show every place that has a ceiling, lowest first.
[[nodiscard]] std::vector<float> storey_floors(const Grid& grid,
                                               std::span<const FloorPatch> patches);

/// Whether a level cut through the storey with that floor shows this gap's floor.
[[nodiscard]] bool is_seen_from(float storey, const OpenSpan& gap);

/// `storey` is one of `floors`. A place with nothing above or below it belongs to every storey.
[[nodiscard]] bool belongs_to_storey(const FloorPatch& patch, float storey,
                                     std::span<const float> floors, const Columns& columns,
                                     const Grid& grid);

} // namespace atrium::plan
