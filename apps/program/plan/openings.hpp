#pragma once

#include <cstdint>
#include <vector>

#include <plan/floor_plan.hpp>

namespace atrium::plan {

/// An aperture that a builder would call an opening. Plain wall is none.
struct Opening {
    enum class Kind : std::uint8_t { shut_window, shut_door, stairwell, open_window, doorway };

    Kind kind;
    /// From above, in metres: the ring around a stairwell, and the two ends of any other.
    std::vector<Point> outline;
};

/// Those that belong to the plan's storey, each once. None if ApertureSearch is unbound.
[[nodiscard]] std::vector<Opening> find_openings(World& world, const FloorPlan& floor_plan);

} // namespace atrium::plan
