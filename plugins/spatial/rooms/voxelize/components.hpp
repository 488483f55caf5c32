#pragma once

#include <bit>

#include "labels.hpp"
#include "lattice.hpp"

namespace atrium::rooms {

/// A bit for each cell of a brick, a row along x to a word.
using RowBits = std::array<std::uint16_t, brick_cells / brick_side>;

/// By axis, whether each cell is linked to the next one along it, within the brick.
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

/// Labels the linked groups among the `members` of a brick's first `rows`, from `first` up, and
/// leaves other cells' labels alone. Links join only members. Returns each group's first cell.
std::vector<std::uint16_t> label_components(const RowBits& members, const RowLinks& links, int rows,
                                            Label first, PerCell<Label>& labels);

} // namespace atrium::rooms
