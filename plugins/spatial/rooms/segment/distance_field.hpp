#pragma once

#include <vector>

#include "brick_map.hpp"
#include "shorts.hpp"

namespace atrium::rooms {

/// The clearance of a cell that is as far from any face as is measured.
inline constexpr std::uint8_t max_clearance = 254;

/// How far each cell of a brick is from the nearest crossing: 0 in matter, and from 1 to
/// full_clearance in air.
struct DistanceField {
    /// Empty if the brick has no air.
    std::vector<std::uint8_t> cells;

    [[nodiscard]] std::uint8_t operator[](int cell) const
    {
        return cells.empty() ? 0 : cells[cell];
    }
};

/// How clearance is measured. Heights count double, or a low ceiling would hide a wide doorway.
class DistanceMetric {
public:
    /// The squared distances of a line of cells, in half steps of clearance.
    struct Row {
        Shorts low;
        Shorts high;
    };
    /// Crossings are placed along their links in this many steps.
    static constexpr int steps_per_cell = 32;

    /// `cap` is the distance that is full clearance, in metres.
    DistanceMetric(const Lattice& lattice, double cap);

    /// In cells.
    [[nodiscard]] double cap() const { return cap_; }
    [[nodiscard]] int weight(int axis) const { return axis == 1 && !flat_ ? 2 : 1; }
    /// How many cells away a crossing can matter, by axis.
    [[nodiscard]] const Eigen::Array3i& reach() const { return reach_; }
    /// In every lane, of each distance from -`reach` to `reach` cells.
    [[nodiscard]] const std::vector<Shorts>& squares(int axis) const { return squares_[axis]; }
    /// From a point on the line, counted in steps from `reach` cells before its start.
    [[nodiscard]] const Row& row_from(int axis, int steps) const { return rows_[axis][steps]; }
    [[nodiscard]] std::uint8_t root(std::int16_t squared) const { return roots_[squared]; }

private:
    bool flat_;
    double cap_;
    Eigen::Array3i reach_ = Eigen::Array3i::Zero();
    std::array<std::vector<Shorts>, 3> squares_;
    std::array<std::vector<Row>, 3> rows_;
    std::vector<std::uint8_t> roots_;
};

/// Measures clearance. It owns scratch space, so it belongs to one thread.
///
/// A crossing lies on a line of cells, so those on the links along one axis give exact distances
/// along their lines, which two windowed passes spread across the other axes.
class DistanceTransform {
public:
    DistanceTransform(const BrickMap& map, const Lattice& lattice, const DistanceMetric& metric)
        : map_(map), lattice_(lattice), metric_(metric)
    {
    }

    [[nodiscard]] DistanceField find(const BrickEntry& entry);

private:
    using Row = DistanceMetric::Row;
    /// Rows along one axis, side by side along the next, and those along the third.
    struct Seeds {
        /// Only those that are `used` mean anything.
        std::vector<Row> rows;
        std::vector<std::uint8_t> used;
        int width = 0;
    };

    void seed(const BrickEntry& entry, const BrickEntry& other);
    void spread(int axis);

    const BrickMap& map_;
    const Lattice& lattice_;
    const DistanceMetric& metric_;
    std::array<Seeds, 3> seeds_;
    std::vector<Row> halfway_;
    std::vector<int> used_across_;
    std::vector<int> used_down_;
    PerCell<std::int16_t> squared_{};
};

/// A bit for each side of a brick on which some cell's clearance differs.
[[nodiscard]] unsigned differing_sides(const Lattice& lattice, const DistanceField& a,
                                       const DistanceField& b);

} // namespace atrium::rooms
