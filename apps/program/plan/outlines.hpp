#pragma once

#include <map>
#include <span>
#include <vector>

#include "section.hpp"

namespace atrium::plan {

[[nodiscard]] float distance_to_segment(const Point& point, const Point& from, const Point& to);

/// For each label but 0, the rings around the cells that have it, holes included. They are in
/// cells, with the stairs of a slanting edge made straight.
[[nodiscard]] std::map<int, std::vector<Line>> outlines(const Grid& grid,
                                                        std::span<const int> labels);

/// For each cell, about how many cells away the nearest other label, or the grid's edge, is.
[[nodiscard]] std::vector<int> clearances(const Grid& grid, std::span<const int> labels);

} // namespace atrium::plan
