#pragma once

#include <vector>

#include "free_space.hpp"

namespace atrium::sound::air {

/// Whether a route passes through a gap that is narrower than crack_width.
[[nodiscard]] inline bool is_crack(const Route& route)
{
    return route.narrowest < crack_width / open_width;
}

/// Whether two routes sound the same: their lengths are within 1 cm, and their first and last
/// bends within about half a degree as seen from the ends.
[[nodiscard]] bool coincide(const Route& a, const Route& b);

/// Sorts routes by length. Drops duplicates, and routes that a much shorter and no less open one
/// masks.
void prune(std::vector<Route>& routes);

} // namespace atrium::sound::air
