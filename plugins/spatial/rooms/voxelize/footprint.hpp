#pragma once

#include <stop_token>
#include <vector>

#include <atrium/traversal.hpp>

#include "lattice.hpp"

namespace atrium::rooms {

/// About three gigabytes.
inline constexpr std::size_t max_bricks = 200'000;

/// Throws, naming `cell_size`, if a world needs too many bricks.
void require_within_brick_limit(std::size_t bricks, const Lattice& lattice);

/// The bricks that must exist in the columns of `range`, at any height, in no order.
///
/// Air can be enclosed only where one face hangs over another. In any other column of bricks all
/// the air sees the sky or the void below, so that column gets none: open ground costs nothing,
/// and terrain counts only above or below architecture. In the rest, and in every column of a
/// plan that has a face, a brick exists wherever a face is within its reach, and so do those
/// between, unless the stretch is many times `padding` cells long. Then only its ends have bricks.
[[nodiscard]] std::vector<Cell> find_footprint(const Traversal& geometry, const Lattice& lattice,
                                               const BrickRange& range, double padding,
                                               const std::stop_token& stop);

} // namespace atrium::rooms
