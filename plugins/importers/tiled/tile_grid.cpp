#include "tile_grid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <atrium/detail/require.hpp>

namespace atrium::importers {

Eigen::Matrix2d isometric_steps(const Eigen::Vector2d& tile_pixels)
{
    return Eigen::Matrix2d{{tile_pixels.x(), -tile_pixels.x()},
                           {tile_pixels.y(), tile_pixels.y()}} /
           2;
}

TileGrid::TileGrid(TiledNode map)
    : orientation_(static_cast<Orientation>(map.choice(
          "orientation", {"orthogonal", "isometric", "oblique", "staggered", "hexagonal"}))),
      tile_pixels_(map.number("tilewidth"), map.number("tileheight"))
{
    if (is_square()) {
        lay_out_squares(map);
    } else {
        lay_out_staggered(map);
    }
}

Eigen::Vector2d TileGrid::to_plan(const Eigen::Vector2d& screen) const
{
    require(
        screen_to_plan_.has_value(),
        "its objects, offsets and shapes cannot be placed without `tilewidth` and `tileheight`");
    return *screen_to_plan_ * screen;
}

Eigen::Vector2d TileGrid::anchor(int column, int row) const
{
    const Eigen::Vector2i cell(column, row);
    const bool is_shifted = (cell[stagger_axis_] % 2 == 0) == staggers_even_;
    return first_anchor_ + steps_ * cell.cast<double>() + (is_shifted ? 1.0 : 0.0) * stagger_;
}

void TileGrid::lay_out_squares(TiledNode map)
{
    const bool is_isometric = orientation_ == Orientation::isometric;
    steps_ = tile_pixels_.asDiagonal();
    if (is_isometric) {
        steps_ = isometric_steps(tile_pixels_);
    } else if (orientation_ == Orientation::oblique) {
        steps_(0, 1) = map.number("skewx");
        steps_(1, 0) = map.number("skewy");
    }
    first_anchor_ = is_isometric ? Eigen::Vector2d(-tile_pixels_.x() / 2, tile_pixels_.y())
                                 : Eigen::Vector2d(steps_.col(1));
    cell_ = {{0.0, 0.0}, {1.0, 0.0}, {1.0, 1.0}, {0.0, 1.0}};
    for (Eigen::Vector2d& corner : cell_) {
        corner = steps_ * corner - first_anchor_;
    }
    // A map that has nothing but tiles in their cells does without a size in pixels.
    if (tile_pixels_.minCoeff() > 0) {
        require(steps_.determinant() != 0, "`skewx` and `skewy` leave its cells no area");
        screen_to_plan_ = steps_.inverse();
        // Isometric objects count a tile's height along both axes.
        const Eigen::Vector2d units(tile_pixels_[is_isometric ? 1 : 0], tile_pixels_.y());
        object_to_screen_ = steps_.array().rowwise() / units.transpose().array();
    }
}

/// A staggered cell is a hexagon whose two straight sides have no length. The names here suit rows
/// that are shifted, and the axes are swapped for columns that are.
void TileGrid::lay_out_staggered(TiledNode map)
{
    const bool is_hexagonal = orientation_ == Orientation::hexagonal;
    stagger_axis_ = map.choice("staggeraxis", {"y", "x"}) == 0 ? 1 : 0;
    staggers_even_ = map.choice("staggerindex", {"odd", "even"}) == 1;
    const auto point = [&](double along_row, double across_rows) {
        return stagger_axis_ == 1 ? Eigen::Vector2d(along_row, across_rows)
                                  : Eigen::Vector2d(across_rows, along_row);
    };
    // Tiled keeps the corners on whole pixels.
    const double side = is_hexagonal ? map.number("hexsidelength") : 0;
    const double half = std::floor(tile_pixels_[1 - stagger_axis_] / 2);
    const double tip = std::floor((tile_pixels_[stagger_axis_] - side) / 2);
    const double pitch = tip + side;
    require(tile_pixels_.minCoeff() >= 2,
            "a staggered or hexagonal map needs a `tilewidth` and a `tileheight` of 2 or more");
    require(side >= 0 && tip >= 0 && pitch > 0, "`hexsidelength` does not fit in its tiles");

    steps_ = point(2 * half, pitch).asDiagonal();
    stagger_ = point(half, 0);
    first_anchor_ = {0.0, point(2 * half, pitch + tip).y()};
    cell_ = {point(half, 0),           point(2 * half, tip), point(2 * half, pitch),
             point(half, pitch + tip), point(0, pitch),      point(0, tip)};
    cell_.erase(std::unique(cell_.begin(), cell_.end()), cell_.end());
    for (Eigen::Vector2d& corner : cell_) {
        corner -= first_anchor_;
    }
    const Eigen::Vector2d plan_steps = is_hexagonal
                                           ? point(1, std::numbers::sqrt3 / 2)
                                           : point(std::numbers::sqrt2, std::numbers::sqrt2 / 2);
    screen_to_plan_ = Eigen::Matrix2d(plan_steps.cwiseQuotient(steps_.diagonal()).asDiagonal());
}

} // namespace atrium::importers
