#pragma once

#include <atrium/toolkit/internal/disjoint_sets.hpp>

#include "brick_map.hpp"

namespace atrium::rooms {

/// A connected patch of the open links that leave a brick on one side.
struct Gate {
    /// The cell of the patch that has the most clearance.
    std::uint16_t cell;
    std::uint16_t chamber;
    std::uint8_t direction;
    /// The x, y and z that its cells have in the brick, with a bit for each value.
    std::array<std::uint16_t, 3> extent;
};

/// How the air of one brick hangs together. A chamber is air that is connected within the brick.
/// Chambers and their gates are the graph that way_search.cpp searches.
struct Chambers {
    /// The chamber of the basin with label i is at index i - 1.
    std::vector<std::uint16_t> of_basin;
    std::vector<Gate> gates;

    /// The chamber behind the gate that a cell is in, if the gates' extents leave no doubt. That
    /// reads far less memory than the cell's label does.
    [[nodiscard]] std::optional<int> behind_gate(int cell, int direction) const;
};

/// `joined` has a member for each basin of the brick, and has joined those that touch within it.
/// `walls` has a bit for each direction in which a wall cuts a cell's link. It must not be a plan.
[[nodiscard]] Chambers find_chambers(const BrickEntry& entry, const PerCell<Label>& labels,
                                     const PerCell<std::uint8_t>& walls,
                                     toolkit::DisjointSets& joined);

} // namespace atrium::rooms
