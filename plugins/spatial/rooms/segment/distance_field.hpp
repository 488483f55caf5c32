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
    /// The square of each distance from -`reach` to `reach` cells, repeated in every lane.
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
    /// For the lines along one axis, each cell's squared distance to the nearest crossing on its
    /// own line. The lines form a grid over the other two axes, `width` wide.
    struct Seeds {
        /// Only the rows that are marked in `used` hold a value.
        std::vector<Row> rows;
        std::vector<std::uint8_t> used;
        int width = 0;
    };

    /// Adds the crossings of `other` to the seeds around `entry`.
    void seed(const BrickEntry& entry, const BrickEntry& other);
    /// Spreads one axis's seeds across the other two axes, into `squared_`.
    void spread(int axis);

    const BrickMap& map_;
    const Lattice& lattice_;
    const DistanceMetric& metric_;
    std::array<Seeds, 3> seeds_;
    /// The result of the first of those two passes.
    std::vector<Row> halfway_;
    std::vector<int> used_across_;
    std::vector<int> used_down_;
    PerCell<std::int16_t> squared_{};
};

/// Returns a mask with a bit for each side of a brick on which some cell's clearance differs.
[[nodiscard]] unsigned differing_sides(const Lattice& lattice, const DistanceField& a,
                                       const DistanceField& b);

} // namespace atrium::rooms
