#pragma once

#include <span>

#include "binned_sah.hpp"

namespace atrium::bvh {

/// An object on its way down the top level.
struct Descent {
    /// Its index among the objects that are being inserted.
    std::uint32_t arrival;
    /// The node that it has come to.
    std::uint32_t node;
};

/// How an object's box would fit into each lane of a node.
struct LaneChoice {
    /// The half area that it would add.
    Row costs;
    std::uint32_t cheapest;
    /// A bit for each lane whose box contains it already.
    std::uint32_t enclosing;
};

/// Writes a choice for each descent, whose node must be full.
void choose_lanes(const Node* nodes, std::span<const BuildItem> arrivals,
                  std::span<const Descent> descents, std::span<LaneChoice> choices);

} // namespace atrium::bvh
