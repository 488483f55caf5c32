#include "tiled_shapes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace atrium::importers {
namespace {

/// An ellipse becomes a polygon of four times this many sides, which lies within 1% of its radius.
constexpr int quarter_sides = 6;

constexpr std::uint32_t flipped_horizontally = 0x80000000;
constexpr std::uint32_t flipped_vertically = 0x40000000;
/// On a hexagonal map, this one turns the picture by 60 degrees instead.
constexpr std::uint32_t flipped_diagonally = 0x20000000;
constexpr std::uint32_t turned_by_120 = 0x10000000;

Eigen::Rotation2Dd clockwise_turn(double degrees)
{
    return Eigen::Rotation2Dd(std::fmod(degrees, 360) * std::numbers::pi / 180);
}

/// Returns a rectangle from the origin to `size`, whose corners are quarters of an ellipse.
PlanOutline rounded_rectangle(const Eigen::Vector2d& size, const Eigen::Vector2d& radii)
{
    const Eigen::Vector2d straight = size.cwiseAbs() / 2 - radii;
    PlanOutline ring;
    for (int quarter = 0; quarter < 4; ++quarter) {
        const Eigen::Vector2d side(quarter % 3 == 0 ? 1.0 : -1.0, quarter < 2 ? 1.0 : -1.0);
        // An arc ends where the next starts, unless a straight side lies between them.
        const int points = quarter_sides + (straight[quarter % 2] > 0 ? 1 : 0);
        for (int i = 0; i < points; ++i) {
            const double angle = std::numbers::pi / 2 * (quarter + 1.0 * i / quarter_sides);
            const Eigen::Vector2d direction(std::cos(angle), std::sin(angle));
            ring.emplace_back(size / 2 + side.cwiseProduct(straight) +
                              radii.cwiseProduct(direction));
        }
    }
    return ring;
}

PlanOutline sharp_rectangle(const Eigen::Vector2d& size)
{
    return {{0.0, 0.0}, {size.x(), 0.0}, size, {0.0, size.y()}};
}

/// Returns an object's points, relative to its position and before its rotation.
PlanOutline own_points(const TiledObject& object)
{
    using enum TiledObject::Shape;
    const Eigen::Vector2d half = object.size.cwiseAbs() / 2;
    if (object.shape == polygon || object.shape == polyline) {
        return object.points;
    }
    if (object.shape == marker || half.minCoeff() == 0) {
        return {};
    }
    if (object.shape == rectangle) {
        return sharp_rectangle(object.size);
    }
    return rounded_rectangle(object.size, object.shape == ellipse
                                              ? half
                                              : Eigen::Vector2d::Constant(half.minCoeff()).eval());
}

TiledOutline transformed_outline(TiledOutline outline, const Eigen::Affine2d& transform)
{
    for (Eigen::Vector2d& point : outline.points) {
        point = transform * point;
    }
    return outline;
}

/// A tile's picture, as it is drawn into a box whose top left corner is the origin.
struct DrawnPicture {
    DrawnPicture(const TileView& view, const Eigen::Vector2d& box, const TileGrid& grid)
        : size(view.tile->size.minCoeff() > 0 ? view.tile->size : box),
          scale(box.cwiseQuotient(size))
    {
        const auto has = [&](std::uint32_t flag) { return (view.id & flag) != 0; };
        if (view.tileset->keeps_aspect) {
            scale.setConstant(scale.minCoeff());
        }
        Eigen::Vector2d centre = box / 2 + view.tileset->offset.cwiseProduct(scale);
        Eigen::Matrix2d turn{{has(flipped_horizontally) ? -1.0 : 1.0, 0.0},
                             {0.0, has(flipped_vertically) ? -1.0 : 1.0}};
        if (grid.orientation() == TileGrid::Orientation::hexagonal) {
            turn = clockwise_turn((has(flipped_diagonally) ? 60 : 0) +
                                  (has(turned_by_120) ? 120 : 0)) *
                   turn;
        } else if (has(flipped_diagonally)) {
            // The axes are swapped before the flips, and the bottom left corner stays in place.
            turn.col(0).swap(turn.col(1));
            centre.array() += (box.y() - box.x()) / 2;
        }
        to_screen.linear() = turn * scale.asDiagonal();
        to_screen.translation() = centre - to_screen.linear() * size / 2;
    }

    [[nodiscard]] std::vector<TiledOutline> placed(std::vector<TiledOutline> outlines) const
    {
        for (TiledOutline& outline : outlines) {
            outline = transformed_outline(std::move(outline), to_screen);
        }
        return outlines;
    }

    /// Its size in its own pixels.
    Eigen::Vector2d size;
    Eigen::Vector2d scale;
    Eigen::Affine2d to_screen = Eigen::Affine2d::Identity();
};

DrawnPicture picture_of_object(const TiledObject& object, const TileGrid& grid)
{
    const TileView& view = *object.tile;
    const bool is_isometric = grid.orientation() == TileGrid::Orientation::isometric;
    const Eigen::Vector2d alignment =
        view.tileset->alignment.value_or(Eigen::Vector2d(is_isometric ? 0.5 : 0.0, 1.0));
    DrawnPicture picture(view, object.size, grid);
    picture.to_screen.pretranslate(-alignment.cwiseProduct(object.size))
        .prerotate(clockwise_turn(object.degrees))
        .pretranslate(grid.object_to_screen() * object.position);
    return picture;
}

} // namespace

TiledOutline outline_of(const TiledObject& object, const Eigen::Affine2d& to_screen)
{
    Eigen::Affine2d transform = Eigen::Affine2d::Identity();
    transform.linear() = clockwise_turn(object.degrees).toRotationMatrix() * to_screen.linear();
    transform.translation() = to_screen * object.position;
    return transformed_outline({own_points(object), object.shape != TiledObject::Shape::polyline},
                               transform);
}

std::vector<TiledOutline> shapes_in_cell(const TileView& view, const TileGrid& grid)
{
    const Eigen::Vector2d box = view.tileset->fits_grid ? grid.tile_pixels() : view.tile->size;
    DrawnPicture picture(view, box, grid);
    picture.to_screen.pretranslate(Eigen::Vector2d(0.0, -box.y()));
    return picture.placed(view.tile->shapes);
}

std::vector<TiledOutline> shapes_of_tile_object(const TiledObject& object, const TileGrid& grid)
{
    return picture_of_object(object, grid).placed(object.tile->tile->shapes);
}

TiledOutline base_of_tile_object(const TiledObject& object, const TileGrid& grid)
{
    const DrawnPicture picture = picture_of_object(object, grid);
    if (grid.orientation() != TileGrid::Orientation::isometric &&
        grid.orientation() != TileGrid::Orientation::staggered) {
        return transformed_outline({sharp_rectangle(picture.size)}, picture.to_screen);
    }
    const double width = picture.size.x();
    const double bottom = picture.size.y();
    const Eigen::Vector2d cell = grid.tile_pixels().cwiseQuotient(picture.scale.cwiseAbs());
    const double depth = std::min(bottom, width * cell.y() / cell.x());
    const PlanOutline diamond{{width / 2, bottom},
                              {0.0, bottom - depth / 2},
                              {width / 2, bottom - depth},
                              {width, bottom - depth / 2}};
    return transformed_outline({diamond}, picture.to_screen);
}

} // namespace atrium::importers
