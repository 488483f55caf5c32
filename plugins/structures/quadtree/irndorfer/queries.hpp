#pragma once

#include <atrium/container.hpp>

// Rooms and apertures by chapter 4 of Irndorfer, "Geometry Middleware for Audio Engines in Games
// with Dynamic Worlds". See docs/irndorfer.md.

namespace atrium::irndorfer {

/// RegionLookup and ApertureSearch, if a structure's `room_method` asks for the paper's.
[[nodiscard]] std::vector<QuerySet> chosen_queries(Fields& structure_settings);

} // namespace atrium::irndorfer
