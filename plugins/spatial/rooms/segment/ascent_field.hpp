#pragma once

#include "padded_field.hpp"
#include "voxelize/components.hpp"

namespace atrium::rooms {

/// For each cell of a brick, the step that leads toward more clearance.
struct AscentField {
    static constexpr Label first_direction = 1;
    static constexpr Label first_plateau = first_direction + direction_count;

    /// Each cell has no_air, or first_direction plus the direction of its step, or first_plateau
    /// plus the index of its plateau if it has no step.
    PackedLabels steps;
    /// The first cell of each plateau.
    std::vector<std::uint16_t> plateaus;

    friend bool operator==(const AscentField&, const AscentField&) = default;
};

/// Computes the AscentField of a brick. It owns scratch space, so it belongs to one thread.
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
    /// The cells of air that have no step yet, and the links between cells of equal clearance.
    RowBits level_{};
    RowLinks equal_{};
};

} // namespace atrium::rooms
