// Points each cell uphill in the distance field: the first half of the watershed, which is step 4
// in room_store.cpp.
//
// A cell steps to its steepest higher neighbour over an uncut link. Space without a brick counts as
// higher than any cell. A cell with no higher neighbour steps to an equal one that has a higher
// neighbour. Without that rule, the strip of equal clearance along the foot of a wall would be one
// plateau that runs through doorways. The cells that are left form plateaus, which are the peaks of
// the field. A plateau never extends beyond its brick.
//
// A step goes up, or goes sideways to a cell whose step goes up, so steps never form a cycle.
// Bricks are done in parallel on the world's threads, eight cells at a time.

#include "ascent_field.hpp"

#include <algorithm>

namespace atrium::rooms {

AscentField AscentFinder::find(const BrickEntry& entry)
{
    AscentField ascent;
    if (!entry.distances->cells.empty()) {
        field_.gather(map_, lattice_, entry);
        find_steepest_steps();
        drain_plateau_edges();
        ascent.plateaus =
            label_components(level_, equal_, lattice_.rows(), AscentField::first_plateau, steps_);
        ascent.steps = PackedLabels(std::span(steps_).first(lattice_.cells()));
    }
    return ascent;
}

void AscentFinder::find_steepest_steps()
{
    level_ = {};
    equal_ = {};
    const int directions = lattice_.directions();
    // Turns a rise into a slope. A vertical link counts as twice as long as a level one.
    const std::array<std::int16_t, 3> per_distance{
        2, static_cast<std::int16_t>(2 / metric_.weight(1)), 2};
    for (int cell = 0; cell < lattice_.cells(); cell += 8) {
        const std::int16_t* values = field_.at(cell);
        const Shorts own = load_shorts(values);
        const Shorts air = own > 0;
        if (lane_bits(air) == 0) {
            std::fill_n(&steps_[cell], 8, no_air);
            continue;
        }
        const Shorts cuts = load_shorts(&field_.cuts()[cell]);
        Shorts steepest{};
        Shorts uphill{};
        for (int direction = 0; direction < directions; ++direction) {
            const auto bit = static_cast<std::int16_t>(1 << direction);
            const auto label = static_cast<std::int16_t>(AscentField::first_direction + direction);
            const Shorts linked = air & ((cuts & bit) == 0);
            const Shorts rise = (load_shorts(values + PaddedField::stride[direction]) - own) *
                                per_distance[direction / 2];
            const Shorts better = linked & (rise > steepest);
            steepest = better ? rise : steepest;
            uphill = better ? Shorts{} + label : uphill;
            if (direction % 2 == 1 && (direction == 1 || !leaves_brick(cell, direction))) {
                equal_[direction / 2][cell / brick_side] |= lane_bits(linked & (rise == 0))
                                                            << cell % brick_side;
            }
        }
        level_[cell / brick_side] |= lane_bits(air & (uphill == 0)) << cell % brick_side;
        store_shorts(uphill, &steps_[cell]);
    }
}

void AscentFinder::drain_plateau_edges()
{
    const RowBits was_level = level_;
    const int rows = lattice_.rows();
    for (int row = 0; row < rows; ++row) {
        const auto point = [&](int direction, unsigned toward_a_step) {
            for_each_bit(level_[row] & toward_a_step, [&](int x) {
                steps_[row * brick_side + x] = AscentField::first_direction + direction;
            });
            level_[row] &= ~toward_a_step;
        };
        equal_[0][row] &= 0x7FFF;
        point(0, (equal_[0][row] & ~was_level[row]) << 1U);
        point(1, equal_[0][row] & ~(was_level[row] >> 1U));
        for (const int axis : {1, 2}) {
            if (const int before = row - row_step[axis]; before >= 0) {
                point(2 * axis, equal_[axis][before] & ~was_level[before]);
            }
            if (const int after = row + row_step[axis]; after < rows) {
                point(2 * axis + 1, equal_[axis][row] & ~was_level[after]);
            }
        }
    }
    // Keep only the links between cells that still have no step. They connect the plateaus.
    for (int row = 0; row < rows; ++row) {
        equal_[0][row] &= level_[row] & level_[row] >> 1U;
        for (const int axis : {1, 2}) {
            const int after = row + row_step[axis];
            equal_[axis][row] &= after < rows ? level_[row] & level_[after] : 0;
        }
    }
}

} // namespace atrium::rooms
