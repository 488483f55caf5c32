#pragma once

// The grid that rooms are found on, and the words for its parts.
//
// - A cell stands for the point at its centre, which is either in air or in matter.
// - A link is the segment between the centres of two neighbouring cells. A wall cuts links, and
//   need not fill any cell.
// - A crossing is the place where a face cuts a link that leaves a cell of air.
// - A brick is a cube of 16 x 16 x 16 cells, and is the unit of storage and of work. A cell's index
//   in its brick is x + 16 * y + 256 * z. A row is 16 cells along x.
// - A brick's reach is the space in which geometry can affect it: its cells, and the links that
//   leave them.
// - A column is all the bricks that lie above one another, along y.

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <tuple>

#include <atrium/detail/platform.hpp>
#include <atrium/math.hpp>

namespace atrium::rooms {

/// The coordinates of a cell, or of a brick of cells.
using Cell = Eigen::Array<std::int64_t, 3, 1>;
/// Lattice space is measured in cells, and has their centres at whole numbers.
using Point = Eigen::Vector3d;
using Extent = Eigen::AlignedBox3d;

/// In cells. Bricks of 8 made updates two to three times slower in a prototype, because they cut
/// the basin graph into more pieces. The index arithmetic, and the 16-bit masks of rows, depend on
/// this value.
inline constexpr int brick_side = 16;
inline constexpr int brick_cells = brick_side * brick_side * brick_side;

template <class Type>
using PerCell = std::array<Type, brick_cells>;

/// A link leaves a cell in one of six directions: -x, +x, -y, +y, -z, +z.
inline constexpr int direction_count = 6;
/// How a cell's index in its brick changes with a step in each direction.
inline constexpr std::array<int, direction_count> index_step{-1, 1, -16, 16, -256, 256};

[[nodiscard]] inline Cell step(int direction)
{
    const auto along = [&](int axis) {
        return int{direction == 2 * axis + 1} - int{direction == 2 * axis};
    };
    return {along(0), along(1), along(2)};
}

/// Returns one coordinate of a cell within its brick.
[[nodiscard]] constexpr int coordinate_of(int cell, int axis)
{
    return cell >> (4 * axis) & 15;
}

/// Whether a link leads out of its cell's brick.
[[nodiscard]] constexpr bool leaves_brick(int cell, int direction)
{
    return coordinate_of(cell, direction / 2) == direction % 2 * 15;
}

/// For a link that leaves its brick, returns the index of the cell at which it ends in the next
/// brick.
[[nodiscard]] constexpr int cell_beyond(int cell, int direction)
{
    return cell - 15 * index_step[direction];
}

/// The cell at `depth` along `axis` on one of a brick's 256 lines in that direction.
[[nodiscard]] constexpr int cell_on_line(int axis, int line, int depth)
{
    // A rotation of the three coordinates' twelve bits.
    const int turned = (line << 4 | depth) << 4 * axis;
    return (turned | turned >> 12) & (brick_cells - 1);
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
    // This is quicker than std::floor, which is a library call on x86-64 without SSE4.1.
    const auto floor = [](double value) {
        const auto whole = static_cast<std::int64_t>(value);
        return whole - (value < static_cast<double>(whole) ? 1 : 0);
    };
    return {floor(point.x()), floor(point.y()), floor(point.z())};
}

[[nodiscard]] inline Cell nearest_cell(const Point& point)
{
    return round_down(point.array() + 0.5);
}

[[nodiscard]] inline bool same_cell(const Cell& a, const Cell& b)
{
    return a.x() == b.x() && a.y() == b.y() && a.z() == b.z();
}

/// Sorts cells or bricks by z, x and then y, so that each column is contiguous.
struct ColumnOrder {
    bool operator()(const Cell& a, const Cell& b) const
    {
        return std::tie(a.z(), a.x(), a.y()) < std::tie(b.z(), b.x(), b.y());
    }
};

[[nodiscard]] inline Extent grown(const Extent& extent, const Point& margin)
{
    return {extent.min() - margin, extent.max() + margin};
}

/// In cells: how far a brick's reach extends past its outermost centres. It is one link, and a
/// tenth for rounding.
inline constexpr double brick_margin = 1.1;

/// The bricks from `first` to `last`, both included.
struct BrickRange {
    Cell first;
    Cell last;

    /// Returns the bricks whose reach touches `extent`.
    [[nodiscard]] static BrickRange reaching(const Extent& extent)
    {
        return {brick_of(round_down(extent.min().array() + (1 - brick_margin))),
                brick_of(round_down(extent.max().array() + brick_margin))};
    }

    /// Returns these bricks, and all that lie above or below them.
    [[nodiscard]] BrickRange columns() const
    {
        using Limits = std::numeric_limits<std::int64_t>;
        return {{first.x(), Limits::min(), first.z()}, {last.x(), Limits::max(), last.z()}};
    }
    /// Returns these bricks, and those within `margin` of them along x and z.
    [[nodiscard]] BrickRange widened(std::int64_t margin) const
    {
        return {first - Cell(margin, 0, margin), last + Cell(margin, 0, margin)};
    }
    /// Visits each of their columns, as the key of its brick at y = 0.
    template <class Visitor>
    void for_each_column(const Visitor& visit) const
    {
        for (std::int64_t z = first.z(); z <= last.z(); ++z) {
            for (std::int64_t x = first.x(); x <= last.x(); ++x) {
                visit(Cell(x, 0, z));
            }
        }
    }
    [[nodiscard]] bool holds(const Cell& brick) const
    {
        return (brick >= first).all() && (brick <= last).all();
    }
};

/// Maps the world to lattice space. The lattice is fixed in the world, so an edit moves no cell.
///
/// A plan is a lattice of one layer, z = 0, whose x and y are the world's z and x. Its bricks use
/// their first 256 cells, and its links the first four directions.
class Lattice {
public:
    Lattice(double cell_size, std::optional<float> plan_height)
        : cell_size_(cell_size), plan_height_(plan_height)
    {
        if (plan_height) {
            // A millimetre up, so that a counter of just that height lies below the plan.
            origin_.z() = (*plan_height + 0.001) / cell_size;
        }
    }

    [[nodiscard]] double cell_size() const { return cell_size_; }
    [[nodiscard]] std::optional<float> plan_height() const { return plan_height_; }
    [[nodiscard]] bool flat() const { return plan_height_.has_value(); }
    [[nodiscard]] int axes() const { return flat() ? 2 : 3; }
    [[nodiscard]] int directions() const { return 2 * axes(); }
    /// The number of cells, and of rows, that a brick uses.
    [[nodiscard]] int cells() const { return flat() ? brick_side * brick_side : brick_cells; }
    [[nodiscard]] int rows() const { return cells() / brick_side; }
    [[nodiscard]] Cell brick_size() const
    {
        return {brick_side, brick_side, flat() ? 1 : brick_side};
    }
    /// A cell's volume and the area of its side; in a plan, its area and the length of its side.
    [[nodiscard]] double cell_measure() const { return std::pow(cell_size_, axes()); }
    [[nodiscard]] double side_measure() const { return std::pow(cell_size_, axes() - 1); }

    [[nodiscard]] Point from_world(const Vec3& world) const
    {
        const Point turned = flat() ? Point(world.z(), world.x(), world.y()) : world.cast<double>();
        return turned / cell_size_ - origin_;
    }
    [[nodiscard]] Extent from_world(const Box& world) const
    {
        return {from_world(world.min()), from_world(world.max())};
    }
    [[nodiscard]] Vec3 direction_to_world(const Point& way) const
    {
        return (flat() ? Point(way.y(), way.z(), way.x()) : way).cast<float>();
    }
    [[nodiscard]] Vec3 to_world(const Point& point) const
    {
        return direction_to_world((point + origin_) * cell_size_);
    }
    /// Rounds outward, so that the box holds all of the extent.
    [[nodiscard]] Box to_world(const Extent& extent) const
    {
        const Vec3 low = to_world(extent.min());
        const Vec3 high = to_world(extent.max());
        constexpr float epsilon = std::numeric_limits<float>::epsilon();
        return {low - epsilon * low.cwiseAbs(), high + epsilon * high.cwiseAbs()};
    }
    /// Converts a point that goes into an answer. In a plan it gets exactly the plan's height,
    /// without the lattice's extra millimetre.
    [[nodiscard]] Vec3 reported(const Point& point) const
    {
        Vec3 world = to_world(point);
        world.y() = plan_height_.value_or(world.y());
        return world;
    }

    /// In a plan, returns the thin slice of `extent` that can affect the one layer of cells, which
    /// may be empty. Otherwise it returns `extent`.
    [[nodiscard]] Extent clipped_to_plan(Extent extent) const
    {
        if (flat()) {
            extent.min().z() = std::max(extent.min().z(), 1 - brick_margin);
            extent.max().z() = std::min(extent.max().z(), brick_margin - 1);
        }
        return extent;
    }
    /// Returns all the space in which geometry can affect these bricks.
    [[nodiscard]] Extent reach_of(const BrickRange& range) const
    {
        return clipped_to_plan(
            {centre(range.first * brick_side).array() - brick_margin,
             centre(range.last * brick_side).array() + (brick_side - 1 + brick_margin)});
    }

    /// Visits a brick's cells on the side that faces `direction`.
    template <class Visitor>
    void for_each_on_side(int direction, const Visitor& visit) const
    {
        const int axis = direction / 2;
        const int first = direction % 2 * 15 * index_step[direction];
        const int near_step = axis == 0 ? brick_side : 1;
        const int far_step = axis == 2 ? brick_side : brick_side * brick_side;
        for (int row = 0; row < (flat() ? 1 : brick_side); ++row) {
            for (int column = 0; column < brick_side; ++column) {
                visit(first + row * far_step + column * near_step);
            }
        }
    }

    /// Returns a mask with a bit for each side of a brick on which some cell passes `test`.
    template <class Test>
    [[nodiscard]] unsigned sides_where(const Test& test) const
    {
        unsigned sides = 0;
        for (int direction = 0; direction < directions(); ++direction) {
            const unsigned bit = 1U << direction;
            for_each_on_side(
                direction, [&](int cell) { sides |= (sides & bit) == 0 && test(cell) ? bit : 0; });
        }
        return sides;
    }

private:
    double cell_size_;
    std::optional<float> plan_height_;
    /// In cells. People put walls on round numbers and their diagonals, and these arbitrary offsets
    /// keep the cells' centres off both.
    Point origin_{0.5337, 0.5783, 0.4519};
};

} // namespace atrium::rooms
