#include "ascent_field.hpp"

#include <algorithm>

namespace atrium::rooms {

Slopes SlopeFinder::find(const Entry& entry)
{
    Slopes slopes;
    if (!entry.clearance->cells.empty()) {
        heights_.gather(map_, lattice_, entry);
        point_upward();
        step_aside();
        slopes.plateaus =
            label_groups(level_, equal_, lattice_.rows(), Slopes::first_plateau, ways_);
        slopes.ways = Labels(std::span(ways_).first(lattice_.cells()));
    }
    return slopes;
}

void SlopeFinder::point_upward()
{
    level_ = {};
    equal_ = {};
    const int directions = lattice_.directions();
    const std::array<std::int16_t, 3> per_distance{
        2, static_cast<std::int16_t>(2 / scale_.weight(1)), 2};
    for (int cell = 0; cell < lattice_.cells(); cell += 8) {
        const std::int16_t* heights = heights_.at(cell);
        const Shorts own = load_shorts(heights);
        const Shorts air = own > 0;
        if (lane_bits(air) == 0) {
            std::fill_n(&ways_[cell], 8, no_air);
            continue;
        }
        const Shorts cuts = load_shorts(&heights_.cuts()[cell]);
        Shorts steepest{};
        Shorts way{};
        for (int direction = 0; direction < directions; ++direction) {
            const auto bit = static_cast<std::int16_t>(1 << direction);
            const auto label = static_cast<std::int16_t>(Slopes::first_direction + direction);
            const Shorts linked = air & ((cuts & bit) == 0);
            const Shorts rise = (load_shorts(heights + Heights::stride[direction]) - own) *
                                per_distance[direction / 2];
            const Shorts better = linked & (rise > steepest);
            steepest = better ? rise : steepest;
            way = better ? Shorts{} + label : way;
            if (direction % 2 == 1 && (direction == 1 || !leaves_brick(cell, direction))) {
                equal_[direction / 2][cell / brick_side] |= lane_bits(linked & (rise == 0))
                                                            << cell % brick_side;
            }
        }
        level_[cell / brick_side] |= lane_bits(air & (way == 0)) << cell % brick_side;
        store_shorts(way, &ways_[cell]);
    }
}

void SlopeFinder::step_aside()
{
    const RowBits was_level = level_;
    const int rows = lattice_.rows();
    for (int row = 0; row < rows; ++row) {
        const auto point = [&](int direction, unsigned toward_a_way) {
            for_each_bit(level_[row] & toward_a_way, [&](int x) {
                ways_[row * brick_side + x] = Slopes::first_direction + direction;
            });
            level_[row] &= ~toward_a_way;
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
    // What is left links the plateaus.
    for (int row = 0; row < rows; ++row) {
        equal_[0][row] &= level_[row] & level_[row] >> 1U;
        for (const int axis : {1, 2}) {
            const int after = row + row_step[axis];
            equal_[axis][row] &= after < rows ? level_[row] & level_[after] : 0;
        }
    }
}

} // namespace atrium::rooms
