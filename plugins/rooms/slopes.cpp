#include "slopes.hpp"

#include <algorithm>

namespace atrium::rooms {
namespace {

constexpr std::array padded_step{-1, 1, -18, 18, -18 * 18, 18 * 18};

constexpr int padded_index(int cell)
{
    return (cell & 15) + 1 + ((cell >> 4 & 15) + 1) * 18 + ((cell >> 8) + 1) * 18 * 18;
}

/// Steeper from anywhere than any cell is.
constexpr std::int16_t open_space = 4 * full_clearance;
/// A cell of air that has no way yet.
constexpr Label level = 0x7FFF;

} // namespace

Slopes SlopeFinder::find(const Entry& entry)
{
    Slopes slopes;
    if (!entry.clearance->cells.empty()) {
        entry.brick->mark_cuts(cuts_, true);
        gather_heights(entry);
        point_upward();
        settle_level_cells(*entry.clearance, slopes);
        slopes.ways = Labels(std::span(ways_).first(lattice_.cells()));
    }
    return slopes;
}

void SlopeFinder::gather_heights(const Entry& entry)
{
    for (int cell = 0; cell < lattice_.cells(); cell += 8) {
        const Shorts own = load_shorts(&entry.clearance->cells[cell]);
        std::memcpy(&heights_[padded_index(cell)], &own, sizeof own);
    }
    for (int direction = 0; direction < lattice_.directions(); ++direction) {
        const Entry* next = map_.find(entry.key + step(direction));
        lattice_.for_each_on_side(direction, [&](int cell) {
            heights_[padded_index(cell) + padded_step[direction]] =
                next == nullptr ? open_space : (*next->clearance)[cell_beyond(cell, direction)];
        });
    }
}

void SlopeFinder::point_upward()
{
    for (int cell = 0; cell < lattice_.cells(); cell += 8) {
        const std::int16_t* heights = &heights_[padded_index(cell)];
        const Shorts own = load_shorts(heights);
        const Shorts cuts = load_shorts(&cuts_[cell]);
        Shorts steepest{};
        Shorts way = Shorts{} + static_cast<std::int16_t>(level);
        for (int direction = 0; direction < lattice_.directions(); ++direction) {
            const auto per_distance = static_cast<std::int16_t>(2 / scale_.weight(direction / 2));
            const Shorts rise =
                (load_shorts(heights + padded_step[direction]) - own) * per_distance;
            const Shorts better =
                (rise > steepest) & ((cuts & static_cast<std::int16_t>(1 << direction)) == 0);
            steepest = better ? rise : steepest;
            way = better ? Shorts{} + static_cast<std::int16_t>(Slopes::first_direction + direction)
                         : way;
        }
        way &= own > 0;
        std::memcpy(&ways_[cell], &way, sizeof way);
    }
}

void SlopeFinder::settle_level_cells(const Clearance& clearance, Slopes& slopes)
{
    const auto is_equal = [&](int cell, int direction) {
        return (cuts_[cell] >> direction & 1) == 0 && !leaves_brick(cell, direction) &&
               clearance.cells[cell + index_step[direction]] == clearance.cells[cell];
    };
    std::vector<int> level_cells;
    std::vector<std::pair<int, Label>> sidesteps;
    for (int cell = 0; cell < lattice_.cells(); ++cell) {
        if (ways_[cell] != level) {
            continue;
        }
        level_cells.push_back(cell);
        for (int direction = 0; direction < lattice_.directions(); ++direction) {
            if (is_equal(cell, direction) && ways_[cell + index_step[direction]] != level) {
                sidesteps.emplace_back(cell, Slopes::first_direction + direction);
                break;
            }
        }
    }
    for (const auto& [cell, way] : sidesteps) {
        ways_[cell] = way;
    }

    std::vector<int> pending;
    for (const int first : level_cells) {
        if (ways_[first] != level) {
            continue;
        }
        const Label plateau = Slopes::first_plateau + slopes.plateaus.size();
        slopes.plateaus.push_back(first);
        ways_[first] = plateau;
        for (pending = {first}; !pending.empty();) {
            const int cell = pending.back();
            pending.pop_back();
            for (int direction = 0; direction < lattice_.directions(); ++direction) {
                const int next = cell + index_step[direction];
                if (is_equal(cell, direction) && ways_[next] == level) {
                    ways_[next] = plateau;
                    pending.push_back(next);
                }
            }
        }
    }
}

} // namespace atrium::rooms
