#pragma once

#include <atrium/container.hpp>

namespace atrium::irndorfer {

/// Returns RegionLookup and ApertureSearch by Irndorfer's method, if the structure's `room_method`
/// asks for it, and otherwise nothing. plan_store.cpp describes the method.
[[nodiscard]] std::vector<QuerySet> chosen_queries(Fields& structure_settings);

} // namespace atrium::irndorfer
