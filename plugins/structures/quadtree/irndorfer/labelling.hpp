#pragma once

#include <atrium/region_lookup.hpp>

#include "leaf_tree.hpp"

namespace atrium::irndorfer {

/// A region's number within one tree.
using Label = std::uint32_t;
inline constexpr Label outside_label = 0;
inline constexpr Label no_label = 0xFFFFFFFF;

/// Which room leaves are connected, across their sides.
struct Labelling {
    Labelling(const LeafTree& tree, const PlanSettings& settings);

    /// By node; none but for a room leaf.
    std::vector<Label> labels;
    /// By label. They have no ids at first.
    std::vector<Region> regions;
};

} // namespace atrium::irndorfer
