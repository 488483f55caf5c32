#pragma once

#include "wall.hpp"

namespace atrium::irndorfer {

/// The matter among one object's edges, which may cross. Along x, fronts and backs pair like
/// brackets, and matter lies between partners, unless only one of them is `air`.
[[nodiscard]] std::vector<ConvexWall> trapezoids_between(std::vector<SectionEdge> edges);

} // namespace atrium::irndorfer
