#pragma once

#include "ascent_field.hpp"

namespace atrium::rooms {

/// A basin is all the air whose slopes lead to one place, and is named after that place.
struct BasinId {
    /// What `cell` is for the gap above the brick, and for the outside next to it.
    static constexpr int gap = brick_cells;
    static constexpr int outside = brick_cells + 1;

    Cell brick;
    /// The first of a plateau.
    int cell;

    /// Of the space without a brick that lies next to `entry`.
    [[nodiscard]] static BasinId of_open_space(const BrickEntry& entry, const BrickOrGap& beside)
    {
        return beside.floor != nullptr ? BasinId{beside.floor->key, gap}
                                       : BasinId{entry.key, outside};
    }

    friend bool operator==(const BasinId& a, const BasinId& b)
    {
        return a.cell == b.cell && same_cell(a.brick, b.brick);
    }
};

/// The basin of each cell of a brick.
struct Basins {
    PackedLabels labels;
    /// Label 1 comes first.
    std::vector<BasinId> ids;
};

/// Follows slopes, through as many bricks as they lead. It owns scratch space, so it belongs to one
/// thread.
class BasinFinder {
public:
    BasinFinder(const BrickMap& map, const Lattice& lattice) : map_(map), lattice_(lattice) {}

    [[nodiscard]] Basins find(const BrickEntry& entry);

private:
    [[nodiscard]] BasinId follow_out(const BrickEntry& start, int cell, int direction);

    const BrickMap& map_;
    const Lattice& lattice_;
    PerCell<Label> steps_{};
    PerCell<Label> labels_{};
    std::array<BrickOrGap, direction_count> neighbours_{};
};

/// A bit for each side of a brick on which some cell's basin differs.
[[nodiscard]] unsigned differing_sides(const Lattice& lattice, const Basins& a, const Basins& b);

} // namespace atrium::rooms
