#pragma once

#include <vector>

#include "free_space.hpp"

namespace atrium::sound::air {

/// If a route goes out of its way for one opening of a grating, appends a shorter one through an
/// opening that is more in line. Its new bends are loose.
///
/// A search finds only a few of a grid's holes, and pulling cannot move a route from one to the
/// next.
void add_nearest_opening(const FreeSpace& space, const Ignored& ignored, const Route& route,
                         std::vector<Route>& candidates);

} // namespace atrium::sound::air
