#pragma once

#include "distance_field.hpp"

namespace atrium::rooms {

/// A copy of a brick's distance field with a halo of one cell from its neighbours, so that any
/// cell's neighbours can be read without a test. It also knows which links are cut.
class PaddedField {
public:
    /// The value in large air, and outside. It is a sentinel so far above any clearance that
    /// gradient ascent always prefers it, and ends there.
    static constexpr std::int16_t open_space = 4 * max_clearance;
    /// How a pointer from at() moves with a step in each direction. The padded cube is 18 cells a
    /// side.
    static constexpr std::array stride{-1, 1, -18, 18, -18 * 18, 18 * 18};

    void gather(const BrickMap& map, const Lattice& lattice, const BrickEntry& entry);

    [[nodiscard]] const std::int16_t* at(int cell) const { return &values_[index_of(cell)]; }
    /// For each cell, a bit for each direction in which its link is cut.
    [[nodiscard]] const PerCell<std::uint8_t>& cuts() const { return cuts_; }

    /// Returns a cell's clearance or, if a ridge of the field runs between it and a neighbour, an
    /// estimate of the ridge's. Without this, a corridor's width would depend on how it lies on the
    /// lattice.
    [[nodiscard]] int ridge(int cell) const;
    /// Returns the clearance of the ridge along a link, as far as this brick can tell.
    [[nodiscard]] int ridge_along(int cell, int direction) const;

private:
    [[nodiscard]] static int index_of(int cell)
    {
        return (cell & 15) + 1 + ((cell >> 4 & 15) + 1) * 18 + ((cell >> 8) + 1) * 18 * 18;
    }
    /// Returns how much higher the ridge is than the cell, or -1 unless the cell is a local
    /// maximum along the axis.
    [[nodiscard]] int rise_to_ridge(int cell, int axis) const;

    std::array<std::int16_t, 18 * 18 * 18> values_{};
    PerCell<std::uint8_t> cuts_{};
    int axes_ = 0;
};

} // namespace atrium::rooms
