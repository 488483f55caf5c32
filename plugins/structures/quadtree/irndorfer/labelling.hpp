#pragma once

#include <atrium/region_lookup.hpp>

#include "leaf_tree.hpp"

namespace atrium::irndorfer {

/// A region's number within one tree.
using Label = std::uint32_t;
inline constexpr Label outside_label = 0;
inline constexpr Label no_label = 0xFFFFFFFF;

/// The regions of a tree. Room leaves that share a side are in the same region.
struct Labelling {
    Labelling(const LeafTree& tree, const PlanSettings& settings);

    /// The label of each node. It is no_label for all but room leaves.
    std::vector<Label> labels;
    /// The region of each label. The store gives them their ids afterwards.
    std::vector<Region> regions;
};

} // namespace atrium::irndorfer
