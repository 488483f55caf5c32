#pragma once

#include <bit>

#include "labels.hpp"
#include "lattice.hpp"

namespace atrium::rooms {

/// A bit for each cell of a brick. Each word is one row along x.
using RowBits = std::array<std::uint16_t, brick_cells / brick_side>;

/// For each axis, whether each cell is linked to the next cell of the brick along that axis.
using RowLinks = std::array<RowBits, 3>;

/// How a row's index changes along each axis.
inline constexpr std::array row_step{0, 1, brick_side};

template <class Visitor>
void for_each_bit(unsigned bits, const Visitor& visit)
{
    for (; bits != 0; bits &= bits - 1) {
        visit(std::countr_zero(bits));
    }
}

/// Labels the connected components among the `members` in a brick's first `rows`, counting up from
/// `first`. Other cells' labels are left alone. `links` must join only members. Returns the first
/// cell of each component.
std::vector<std::uint16_t> label_components(const RowBits& members, const RowLinks& links, int rows,
                                            Label first, PerCell<Label>& labels);

} // namespace atrium::rooms
