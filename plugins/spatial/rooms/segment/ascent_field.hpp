#pragma once

#include "voxelize/components.hpp"
#include "padded_field.hpp"

namespace atrium::rooms {

/// The way from each cell of a brick toward more clearance.
struct Slopes {
    static constexpr Label first_direction = 1;
    static constexpr Label first_plateau = first_direction + direction_count;

    /// no_air, or a direction, or the plateau of a cell that has no way up.
    Labels ways;
    /// The first cell of each.
    std::vector<std::uint16_t> plateaus;

    friend bool operator==(const Slopes&, const Slopes&) = default;
};

/// It owns scratch space, so it belongs to one thread.
///
/// A cell points to its steepest linked neighbour, and always out of the brick where there is no
/// other brick. Failing that it points to an equal neighbour that has a way up, or strips along
/// skirtings would run through doorways. The rest form plateaus within the brick.
class SlopeFinder {
public:
    SlopeFinder(const BrickMap& map, const Lattice& lattice, const ClearanceScale& scale)
        : map_(map), lattice_(lattice), scale_(scale)
    {
    }

    [[nodiscard]] Slopes find(const Entry& entry);

private:
    void point_upward();
    void step_aside();

    const BrickMap& map_;
    const Lattice& lattice_;
    const ClearanceScale& scale_;
    Heights heights_;
    PerCell<Label> ways_{};
    /// The cells of air that have no way yet, and the links between cells of equal clearance.
    RowBits level_{};
    RowLinks equal_{};
};

} // namespace atrium::rooms
