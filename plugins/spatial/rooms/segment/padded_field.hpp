#pragma once

#include "distance_field.hpp"

namespace atrium::rooms {

/// A brick's clearance, within a layer of its neighbours', and its cut links.
class PaddedField {
public:
    /// Where there is no brick. It is steeper from anywhere than any cell is.
    static constexpr std::int16_t open_space = 4 * max_clearance;
    /// How a pointer to a height moves in each direction.
    static constexpr std::array stride{-1, 1, -18, 18, -18 * 18, 18 * 18};

    void gather(const BrickMap& map, const Lattice& lattice, const BrickEntry& entry);

    [[nodiscard]] const std::int16_t* at(int cell) const { return &values_[index_of(cell)]; }
    /// For each cell, a bit for each direction in which its link is cut.
    [[nodiscard]] const PerCell<std::uint8_t>& cuts() const { return cuts_; }

    /// A cell's clearance; or, if a ridge runs past it, that of the ridge. Without this a
    /// corridor's width would depend on how it lies on the lattice.
    [[nodiscard]] int ridge(int cell) const;
    /// The greatest clearance on the way along a link, as far as this brick can tell.
    [[nodiscard]] int ridge_along(int cell, int direction) const;

private:
    [[nodiscard]] static int index_of(int cell)
    {
        return (cell & 15) + 1 + ((cell >> 4 & 15) + 1) * 18 + ((cell >> 8) + 1) * 18 * 18;
    }
    /// Nothing unless the cell is at least as high as both its neighbours along the axis.
    [[nodiscard]] std::optional<int> rise_to_ridge(int cell, int axis) const;

    std::array<std::int16_t, 18 * 18 * 18> values_{};
    PerCell<std::uint8_t> cuts_{};
    int axes_ = 0;
};

} // namespace atrium::rooms
