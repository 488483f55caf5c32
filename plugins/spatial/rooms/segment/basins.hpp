#pragma once

#include "ascent_field.hpp"

namespace atrium::rooms {

/// A basin is all the air whose steps lead to one place, and that place identifies it. An id
/// therefore lasts for as long as its peak does, whatever happens elsewhere.
struct BasinId {
    /// The values of `cell` for the gap above the brick, and for the outside next to the brick.
    static constexpr int gap = brick_cells;
    static constexpr int outside = brick_cells + 1;
    /// In a coarse brick, `cell` is this plus the label of a layer.
    static constexpr int layer = outside;

    Cell brick;
    /// The first cell of a plateau, or one of the values above.
    int cell;

    /// Returns the basin of `beside`, which is next to `entry` and has no brick.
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
    /// The basin of label i is at index i - 1.
    std::vector<BasinId> ids;
};

/// Computes the Basins of a brick. It owns scratch space, so it belongs to one thread.
class BasinFinder {
public:
    BasinFinder(const BrickMap& map, const Lattice& lattice) : map_(map), lattice_(lattice) {}

    [[nodiscard]] Basins find(const BrickEntry& entry);

private:
    /// Follows a step that leaves the brick, through as many bricks as it takes to reach a peak.
    [[nodiscard]] BasinId follow_out(const BrickEntry& start, int cell, int direction);

    const BrickMap& map_;
    const Lattice& lattice_;
    PerCell<Label> steps_{};
    PerCell<Label> labels_{};
    std::array<BrickOrGap, direction_count> neighbours_{};
};

/// Returns a mask with a bit for each side of a brick on which some cell's basin differs.
[[nodiscard]] unsigned differing_sides(const Lattice& lattice, const Basins& a, const Basins& b);

} // namespace atrium::rooms
