#pragma once

#include "padded_field.hpp"
#include "voxelize/components.hpp"

namespace atrium::rooms {

/// The way from each cell of a brick toward more clearance.
struct AscentField {
    static constexpr Label first_direction = 1;
    static constexpr Label first_plateau = first_direction + direction_count;

    /// no_air, or a direction, or the plateau of a cell that has no way up.
    PackedLabels steps;
    /// The first cell of each.
    std::vector<std::uint16_t> plateaus;

    friend bool operator==(const AscentField&, const AscentField&) = default;
};

/// It owns scratch space, so it belongs to one thread.
///
/// A cell points to its steepest linked neighbour, and always out of the brick where there is no
/// other brick. Failing that it points to an equal neighbour that has a way up, or strips along
/// skirtings would run through doorways. The rest form plateaus within the brick.
class AscentFinder {
public:
    AscentFinder(const BrickMap& map, const Lattice& lattice, const DistanceMetric& metric)
        : map_(map), lattice_(lattice), metric_(metric)
    {
    }

    [[nodiscard]] AscentField find(const BrickEntry& entry);

private:
    void find_steepest_steps();
    void drain_plateau_edges();

    const BrickMap& map_;
    const Lattice& lattice_;
    const DistanceMetric& metric_;
    PaddedField field_;
    PerCell<Label> steps_{};
    /// The cells of air that have no way yet, and the links between cells of equal clearance.
    RowBits level_{};
    RowLinks equal_{};
};

} // namespace atrium::rooms
