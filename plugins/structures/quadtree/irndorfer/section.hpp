#pragma once

#include "settings.hpp"

namespace atrium::irndorfer {

/// Returns the walls that an object leaves on the plan. A convex solid, such as a box, leaves one.
[[nodiscard]] std::vector<ConvexWall> walls_of(const Object& object, const PlanSettings& settings);

/// Returns the matter between one object's edges, which may cross, as trapezoids.
[[nodiscard]] std::vector<ConvexWall> trapezoids_between(std::vector<SectionEdge> edges);

} // namespace atrium::irndorfer
