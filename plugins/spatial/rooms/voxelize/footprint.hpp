#pragma once

#include <stop_token>
#include <vector>

#include <atrium/traversal.hpp>

#include "lattice.hpp"

namespace atrium::rooms {

/// At about 15 kB a brick this is three gigabytes. A larger world is refused before any is built.
inline constexpr std::size_t max_bricks = 200'000;

/// Throws, naming `cell_size`, if a world needs too many bricks.
void require_within_brick_limit(std::size_t bricks, const Lattice& lattice);

/// Returns the bricks that must exist in the columns of `range`, at any height and in no order.
/// `padding` is the largest clearance that is measured, in cells.
[[nodiscard]] std::vector<Cell> find_footprint(const Traversal& geometry, const Lattice& lattice,
                                               const BrickRange& range, double padding,
                                               const std::stop_token& stop);

} // namespace atrium::rooms
