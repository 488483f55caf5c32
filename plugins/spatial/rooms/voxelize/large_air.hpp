#pragma once

#include "lattice.hpp"

namespace atrium::rooms {

/// What counts as large air: air that holds an empty box so big that its middle has the greatest
/// clearance that is measured. No doorway can lie in such air, so it needs no distance field. It is
/// stored as a gap where no face is near, and as a coarse brick beside a plain wall.
class LargeAir {
public:
    /// `cap` is the greatest clearance that is measured, in cells.
    LargeAir(const Lattice& lattice, double cap)
        : lattice_(lattice), size_(2 * cap, lattice.flat() ? 2 * cap : cap, 2 * cap),
          margin_((-round_down((brick_side - size_.array()) / 2)).max(least_margin))
    {
    }

    /// The size of the empty box, in cells.
    [[nodiscard]] const Point& size() const { return size_; }
    /// How many cells a brick's window extends beyond the brick, along each axis.
    [[nodiscard]] const Cell& margin() const { return margin_; }
    /// Returns the space that must be empty, or plain, for a brick to need no cells. It is at least
    /// as big as the empty box.
    [[nodiscard]] Extent window(const Cell& key) const
    {
        return lattice_.clipped_to_plan({centre(key * brick_side - margin_).array() - 0.5,
                                         centre((key + 1) * brick_side + margin_).array() - 0.5});
    }

private:
    /// In cells. It keeps large air away from the edges of doorways, which are fitted to cells.
    static constexpr std::int64_t least_margin = 4;

    const Lattice& lattice_;
    Point size_;
    Cell margin_;
};

} // namespace atrium::rooms
