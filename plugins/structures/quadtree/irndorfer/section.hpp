#pragma once

#include "settings.hpp"

namespace atrium::irndorfer {

/// The walls that an object leaves on the plan. A convex solid, such as a box, leaves one.
[[nodiscard]] std::vector<ConvexWall> walls_of(const Object& object, const PlanSettings& settings);

} // namespace atrium::irndorfer
