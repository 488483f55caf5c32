#pragma once

#include "obstacles.hpp"

namespace atrium::sound::air {

/// Sets Bend::width for each of a route's bends that lies on an edge, and has not been measured.
/// It returns false if it has left some for another call, since in clutter they cost too much.
bool measure_widths(Obstacles& obstacles, const Ignored& ignored, Route& route);

} // namespace atrium::sound::air
