#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <tuple>

#include <atrium/math.hpp>

namespace atrium::rooms {

/// The coordinates of a cell, or of a brick of cells.
using Cell = Eigen::Array<std::int64_t, 3, 1>;
/// Lattice space is measured in cells, and has their centres at whole numbers.
using Point = Eigen::Vector3d;
using Extent = Eigen::AlignedBox3d;

inline constexpr int brick_side = 16;
inline constexpr int brick_cells = brick_side * brick_side * brick_side;

/// A link leaves a cell in one of six directions: -x, +x, -y, +y, -z, +z.
inline constexpr int direction_count = 6;
/// How a cell's index in its brick changes in each of them.
inline constexpr std::array<int, direction_count> index_step{-1, 1, -16, 16, -256, 256};

[[nodiscard]] inline Cell step(int direction)
{
    Cell result = Cell::Zero();
    result[direction / 2] = direction % 2 == 0 ? -1 : 1;
    return result;
}

[[nodiscard]] inline Cell brick_of(const Cell& cell)
{
    return {cell.x() >> 4, cell.y() >> 4, cell.z() >> 4};
}

[[nodiscard]] inline int index_in_brick(const Cell& cell)
{
    return static_cast<int>((cell.x() & 15) | (cell.y() & 15) << 4 | (cell.z() & 15) << 8);
}

[[nodiscard]] inline Cell offset_in_brick(int index)
{
    return {index & 15, (index >> 4) & 15, index >> 8};
}

[[nodiscard]] inline Cell cell_of(const Cell& brick, int index)
{
    return brick * brick_side + offset_in_brick(index);
}

[[nodiscard]] inline Point centre(const Cell& cell)
{
    return cell.cast<double>().matrix();
}

[[nodiscard]] inline Cell round_down(const Point& point)
{
    return point.array().floor().cast<std::int64_t>();
}

/// Orders cells or bricks into rows along x.
[[nodiscard]] inline bool in_row_order(const Cell& a, const Cell& b)
{
    return std::tie(a.z(), a.y(), a.x()) < std::tie(b.z(), b.y(), b.x());
}

/// How far a brick's reach extends past its outermost centres: one link, and a little for rounding.
inline constexpr double brick_margin = 1.1;

/// All the space that the cells and links of the bricks from `first` to `last` can feel.
[[nodiscard]] inline Extent reach_of(const Cell& first, const Cell& last)
{
    return {centre(first * brick_side).array() - brick_margin,
            centre(last * brick_side).array() + (brick_side - 1 + brick_margin)};
}

/// The bricks from `first` to `last`, both included.
struct BrickRange {
    Cell first;
    Cell last;

    /// Those whose reach touches `extent`.
    [[nodiscard]] static BrickRange feeling(const Extent& extent)
    {
        return {brick_of(round_down(extent.min().array() + (1 - brick_margin))),
                brick_of(round_down(extent.max().array() + brick_margin))};
    }

    [[nodiscard]] bool holds_column_of(const Cell& brick) const
    {
        return brick.x() >= first.x() && brick.x() <= last.x() && brick.z() >= first.z() &&
               brick.z() <= last.z();
    }
    [[nodiscard]] bool holds(const Cell& brick) const
    {
        return (brick >= first).all() && (brick <= last).all();
    }
};

/// Maps the world to lattice space. The lattice is fixed in the world, so an edit moves no cell.
struct Lattice {
    double cell_size;

    /// Keeps centres off the round numbers, and their diagonals, where people put walls.
    [[nodiscard]] static Point nudge() { return {0.5337, 0.5783, 0.4519}; }

    [[nodiscard]] Point from_world(const Vec3& world) const
    {
        return world.cast<double>() / cell_size - nudge();
    }
    [[nodiscard]] Extent from_world(const Box& world) const
    {
        return {from_world(world.min()), from_world(world.max())};
    }
    [[nodiscard]] Vec3 to_world(const Point& point) const
    {
        return ((point + nudge()) * cell_size).cast<float>();
    }
    /// Rounds outward.
    [[nodiscard]] Box to_world(const Extent& extent) const
    {
        const Vec3 low = to_world(extent.min());
        const Vec3 high = to_world(extent.max());
        constexpr float epsilon = std::numeric_limits<float>::epsilon();
        return {low - epsilon * low.cwiseAbs(), high + epsilon * high.cwiseAbs()};
    }
    [[nodiscard]] double cell_volume() const { return cell_size * cell_size * cell_size; }
};

} // namespace atrium::rooms
