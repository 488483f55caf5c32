#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <atrium/region_lookup.hpp>
#include <atrium/world.hpp>

namespace atrium::plan {

/// x and z in metres, or x and y in a picture.
using Point = Eigen::Vector2f;
using Area = Eigen::AlignedBox2f;

[[nodiscard]] inline Point from_above(const Vec3& point)
{
    return {point.x(), point.z()};
}

/// Square cells over an area, row after row.
struct Grid {
    Point origin = Point::Zero();
    float step = 1;
    int columns = 0;
    int rows = 0;

    [[nodiscard]] int size() const { return columns * rows; }
    /// -1 off the grid.
    [[nodiscard]] int index(int column, int row) const
    {
        return column >= 0 && column < columns && row >= 0 && row < rows ? row * columns + column
                                                                         : -1;
    }
    [[nodiscard]] int index(const Point& point) const
    {
        const Point cells = to_cells(point).array().floor().max(-1.0F).min(1e6F);
        return index(static_cast<int>(cells.x()), static_cast<int>(cells.y()));
    }
    /// To the right, below, to the left and above; -1 off the grid.
    [[nodiscard]] std::array<int, 4> neighbours(int cell) const
    {
        const int column = cell % columns;
        const int row = cell / columns;
        return {index(column + 1, row), index(column, row + 1), index(column - 1, row),
                index(column, row - 1)};
    }
    [[nodiscard]] Point to_cells(const Point& point) const { return (point - origin) / step; }
    [[nodiscard]] Point center(int cell) const
    {
        const Eigen::Vector2i place(cell % columns, cell / columns);
        return origin + step * (place.cast<float>() + Point::Constant(0.5F));
    }
};

/// Metres. This is the usual height of an architect's cut: above window sills, and below lintels.
inline constexpr float cut_above_floor = 1.2F;

enum class Fill : std::uint8_t {
    nothing, ///< No floor; or the rock around a level whose faces look inward.
    floor,
    wall,
};

struct Cell {
    Fill fill = Fill::nothing;
    bool under_prop = false;
    /// Whether its floor is a height map, or such open terrain, with nothing built on it.
    bool bare = false;
    /// The material, if it is a wall.
    MaterialId material = 0;
    RegionId region = no_region;
    float floor = 0;
    float ceiling = infinity;
    /// The height at which the plan cuts this cell.
    float cut = 0;
};

/// One storey from above. An architect's plan cuts a building at one height; this cut follows the
/// floor, so it shows the whole of a level whose floors lie at many heights.
struct FloorPlan {
    Grid grid;
    std::vector<Cell> cells{};
    /// The outside, then the rooms by id. Empty if RegionLookup is unbound.
    std::vector<Region> regions{};
    /// If the rooms are those of a plan, the cut is level, and at their height.
    std::optional<float> plan_height{};
};

/// Samples what stands on a grid, at every height, and makes the plan of any storey from that. Each
/// `progress` is told the share that is done.
class PlanBuilder {
public:
    PlanBuilder(World& world, const Grid& grid, const std::function<void(double)>& progress);
    PlanBuilder(const PlanBuilder&) = delete;
    PlanBuilder& operator=(const PlanBuilder&) = delete;
    ~PlanBuilder();

    [[nodiscard]] std::optional<float> plan_height() const;

    /// The height of each storey's main floor, lowest first; at least one. Only floors that lie
    /// above one another make more.
    [[nodiscard]] std::vector<float> storeys() const;

    /// Where floors lie above one another, it shows the one below `viewpoint`, or without that the
    /// lowest large one.
    [[nodiscard]] FloorPlan build_plan(const std::optional<Vec3>& viewpoint,
                                       const std::function<void(double)>& progress);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace atrium::plan
