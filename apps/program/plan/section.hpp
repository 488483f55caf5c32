#pragma once

#include <vector>

#include <plan/floor_plan.hpp>

namespace atrium::plan {

using Line = std::vector<Point>;

/// Upright faces as a plan's cut meets them, in cells. They come from the triangles, so they are
/// exact, and include the sheets that no vertical line would find.
struct Section {
    std::vector<Line> walls;
    /// Where one floor drops to another.
    std::vector<Line> steps;
    /// Faces of `air`.
    std::vector<Line> borders;
};

[[nodiscard]] Section cut_section(const Frame& frame, const FloorPlan& floor_plan);

} // namespace atrium::plan
