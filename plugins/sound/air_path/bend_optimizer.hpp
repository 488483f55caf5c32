#pragma once

#include "free_space.hpp"

namespace atrium::air {

[[nodiscard]] double length_of(const Route& route);

/// How far along its edge each bend should move, within its slack, for the route to be shortest.
/// It takes no notice of what may be in the way.
[[nodiscard]] std::vector<double> best_slides(const Route& route);

} // namespace atrium::air
