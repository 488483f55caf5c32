#pragma once

#include <vector>

#include "brick_map.hpp"
#include "shorts.hpp"

namespace atrium::rooms {

/// Clearance is stored in a byte, and this value stands for DistanceMetric::cap() or more. Half of
/// it can be squared and doubled within a signed 16-bit lane.
inline constexpr std::uint8_t max_clearance = 254;

/// The clearance of each cell of a brick, which is its distance to the nearest crossing. It is 0 in
/// matter, and from 1 to max_clearance in air.
struct DistanceField {
    /// Empty if the brick has no air, or is coarse.
    std::vector<std::uint8_t> cells;

    [[nodiscard]] std::uint8_t operator[](int cell) const
    {
        return cells.empty() ? 0 : cells[cell];
    }
};

/// A brick's crossings, as the distance transform reads them.
struct CrossingRuns {
    /// Crossings that lie side by side, and equally far along parallel links. A floor or an upright
    /// wall has one run for each row of its cells.
    struct Run {
        /// Along the links, from the brick's first cell. See DistanceMetric::steps_per_cell.
        std::int16_t steps;
        /// Its coordinate along `across`, and its ends along `along`.
        std::uint8_t row;
        std::uint8_t first : 4;
        std::uint8_t last : 4;
    };
    /// For the links of each axis, the axis that their runs follow, and the third one.
    static constexpr std::array along{1, 0, 1};
    static constexpr std::array across{2, 2, 0};

    std::array<std::vector<Run>, 3> of_axis;
};

/// Computes the CrossingRuns of a brick.
struct RunFinder {
    [[nodiscard]] static CrossingRuns find(const BrickEntry& entry);
};

/// How clearance is measured, with the lookup tables for it. Vertical distances count double.
/// Otherwise a low ceiling would limit the clearance everywhere, and hide a wide doorway.
class DistanceMetric {
public:
    /// The squared distances of a line of 16 cells, in units of two steps of clearance.
    struct Row {
        Shorts low;
        Shorts high;
    };
    /// A crossing's position along its link is rounded to this many steps. More would be more
    /// exact, and would enlarge the table of rows.
    static constexpr int steps_per_cell = 32;

    /// `cap` is the distance in metres that max_clearance stands for.
    DistanceMetric(const Lattice& lattice, double cap);

    /// The distance that max_clearance stands for, in cells.
    [[nodiscard]] double cap() const { return cap_; }
    [[nodiscard]] int weight(int axis) const { return axis == 1 && !flat_ ? 2 : 1; }
    /// For each axis, the most cells between a crossing and a cell whose clearance it affects.
    [[nodiscard]] const Eigen::Array3i& reach() const { return reach_; }
    /// The square of each distance from 0 to `reach` cells, repeated in every lane.
    [[nodiscard]] const std::vector<Shorts>& squares(int axis) const { return squares_[axis]; }
    /// A line's squared distances from one point on it. The point is given in steps, counted from
    /// `reach` cells before the line's first cell.
    [[nodiscard]] const Row& row_from(int axis, int steps) const { return rows_[axis][steps]; }
    /// Converts a squared distance to a clearance, which is at least 1.
    [[nodiscard]] std::uint8_t root(std::int16_t squared) const { return roots_[squared]; }

private:
    bool flat_;
    double cap_;
    Eigen::Array3i reach_ = Eigen::Array3i::Zero();
    std::array<std::vector<Shorts>, 3> squares_;
    std::array<std::vector<Row>, 3> rows_;
    std::vector<std::uint8_t> roots_;
};

/// Computes the DistanceField of a brick. It owns scratch space, so it belongs to one thread.
class DistanceTransform {
public:
    DistanceTransform(const BrickMap& map, const Lattice& lattice, const DistanceMetric& metric)
        : map_(map), lattice_(lattice), metric_(metric)
    {
    }

    [[nodiscard]] DistanceField find(const BrickEntry& entry);

private:
    using Row = DistanceMetric::Row;

    /// The first pass: spreads the runs of `other` along their own rows, into `halfway_`.
    void spread_runs(const BrickEntry& entry, const BrickEntry& other, int axis);
    /// The second pass: spreads `halfway_` across the rows. Returns the squared distances of the
    /// brick's cells, in the order of CrossingRuns::along, CrossingRuns::across and `axis`.
    [[nodiscard]] PerCell<std::int16_t> spread_rows(int axis) const;

    const BrickMap& map_;
    const Lattice& lattice_;
    const DistanceMetric& metric_;
    /// For each axis, 16 lines of cells for each row that is within reach of the brick.
    std::array<std::vector<Row>, 3> halfway_;
};

/// Returns a mask with a bit for each side of a brick on which some cell's clearance differs.
[[nodiscard]] unsigned differing_sides(const Lattice& lattice, const DistanceField& a,
                                       const DistanceField& b);

} // namespace atrium::rooms
