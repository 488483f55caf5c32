#pragma once

#include <optional>

#include "extrusion.hpp"
#include "tiled_document.hpp"

namespace atrium::importers {

/// Converts between the three spaces of a map. Tiled draws pictures, turns objects and offsets
/// layers on the *screen*, in pixels. Objects are stored in *object* pixels, which follow the axes
/// of an isometric or oblique grid. The *plan* is the ground seen from above, in tiles: there a
/// square has sides of 1, and the centres of neighbouring hexagons are 1 apart.
class TileGrid {
public:
    enum class Orientation : std::uint8_t { orthogonal, isometric, oblique, staggered, hexagonal };

    explicit TileGrid(TiledNode map);

    [[nodiscard]] Orientation orientation() const { return orientation_; }
    /// Whether the cell (column, row) is the unit square at that point of the plan.
    [[nodiscard]] bool is_square() const { return orientation_ < Orientation::staggered; }
    [[nodiscard]] const Eigen::Vector2d& tile_pixels() const { return tile_pixels_; }
    [[nodiscard]] const Eigen::Matrix2d& object_to_screen() const { return object_to_screen_; }
    /// Throws if the map does not give the size of its tiles.
    [[nodiscard]] Eigen::Vector2d to_plan(const Eigen::Vector2d& screen) const;

    /// Returns the point of the screen at which the picture in a cell has its bottom left corner.
    [[nodiscard]] Eigen::Vector2d anchor(int column, int row) const;
    /// The corners of every cell on the screen, relative to its anchor.
    [[nodiscard]] const PlanOutline& cell() const { return cell_; }

private:
    void lay_out_squares(TiledNode map);
    void lay_out_staggered(TiledNode map);

    Orientation orientation_;
    Eigen::Vector2d tile_pixels_;
    Eigen::Matrix2d object_to_screen_ = Eigen::Matrix2d::Identity();
    std::optional<Eigen::Matrix2d> screen_to_plan_;
    /// Its columns lead from an anchor to those of the next column and the next row.
    Eigen::Matrix2d steps_;
    Eigen::Vector2d first_anchor_;
    /// What is added to every other anchor, as counted along `stagger_axis_`.
    Eigen::Vector2d stagger_ = Eigen::Vector2d::Zero();
    int stagger_axis_ = 1;
    bool staggers_even_ = false;
    PlanOutline cell_;
};

/// Returns the steps on the screen along the two axes of an isometric grid, as columns.
[[nodiscard]] Eigen::Matrix2d isometric_steps(const Eigen::Vector2d& tile_pixels);

} // namespace atrium::importers
