#include "padded_field.hpp"

#include <algorithm>

namespace atrium::rooms {

ATRIUM_FLATTEN void PaddedField::gather(const BrickMap& map, const Lattice& lattice,
                                        const BrickEntry& entry)
{
    axes_ = lattice.axes();
    entry.brick->mark_cuts(cuts_, true);
    for (int cell = 0; cell < lattice.cells(); cell += 8) {
        store_shorts(load_shorts(&entry.distances->cells[cell]), &values_[index_of(cell)]);
    }
    for (int direction = 0; direction < lattice.directions(); ++direction) {
        const BrickEntry* next = map.find(entry.key + step(direction));
        const auto copy = [&](const auto& value_of) {
            lattice.for_each_on_side(direction, [&](int cell) {
                values_[index_of(cell) + stride[direction]] =
                    value_of(cell_beyond(cell, direction));
            });
        };
        if (next == nullptr) {
            copy([](int /*cell*/) { return open_space; });
        } else if (next->brick->coarse) {
            copy([&air = next->brick->air](int cell) { return air[cell] ? open_space : 0; });
        } else {
            copy([&field = *next->distances](int cell) { return field[cell]; });
        }
    }
}

// Clearance falls at the same rate on both sides of a ridge, so the difference between the two
// neighbours tells how far off it is.
int PaddedField::rise_to_ridge(int cell, int axis) const
{
    const std::int16_t* own = at(cell);
    const int before = own[stride[2 * axis]];
    const int after = own[stride[2 * axis + 1]];
    if ((cuts_[cell] >> (2 * axis) & 3) != 0 || std::min(before, after) == 0 ||
        std::max(before, after) > *own) {
        return -1;
    }
    return std::abs(before - after) / 2;
}

int PaddedField::ridge(int cell) const
{
    int rise = 0;
    for (int axis = 0; axis < axes_; ++axis) {
        rise = std::max(rise, rise_to_ridge(cell, axis));
    }
    return std::min<int>(*at(cell) + rise, max_clearance);
}

ATRIUM_FLATTEN int PaddedField::ridge_along(int cell, int direction) const
{
    // A diagonal ridge is followed in a staircase, and every other step leaves it. Such a step does
    // not count as a drop.
    const int lower_by =
        rise_to_ridge(cell, direction / 2) >= 0 ? 0 : *at(cell) - at(cell)[stride[direction]];
    return ridge(cell) - std::max(lower_by, 0);
}

} // namespace atrium::rooms
