#pragma once

#include <map>
#include <optional>

#include "tile_grid.hpp"

// Objects and tiles, and the outlines that Tiled draws for them on the screen.

namespace atrium::importers {

struct TiledOutline {
    PlanOutline points{};
    /// Whether it is a polygon, and not a polyline.
    bool closed = true;
};

struct Tile {
    /// The size of its picture in pixels, or zero if that is not known.
    Eigen::Vector2d size = Eigen::Vector2d::Zero();
    /// Its collision shapes, in pixels from the picture's top left corner.
    std::vector<TiledOutline> shapes{};
};

struct Tileset {
    /// How far each picture is moved, in its own pixels.
    Eigen::Vector2d offset = Eigen::Vector2d::Zero();
    /// The point of a tile object that its position gives, as shares of its width and height.
    std::optional<Eigen::Vector2d> alignment{};
    /// Whether a tile layer scales the pictures to the size of its cells.
    bool fits_grid = false;
    /// Whether a picture is scaled equally along both axes, and centred in the room that it has.
    bool keeps_aspect = false;
    /// It stands for each tile that is not in `tiles`.
    Tile plain{};
    std::map<std::uint32_t, Tile> tiles{};
    /// If it is not empty, nothing else is known.
    std::string missing_file{};
};

/// A tile as a cell or an object uses it.
struct TileView {
    const Tileset* tileset;
    const Tile* tile;
    /// The global id, whose top bits flip and turn the picture.
    std::uint32_t id;
};

/// An object of an object layer, or a tile's collision shape.
struct TiledObject {
    /// A marker is a point or a text, which has no outline.
    enum class Shape : std::uint8_t { rectangle, ellipse, capsule, polygon, polyline, marker };

    Shape shape = Shape::rectangle;
    Eigen::Vector2d position;
    Eigen::Vector2d size;
    /// Its clockwise rotation on the screen, about `position`.
    double degrees = 0;
    /// The points of a polygon or a polyline, relative to `position`.
    PlanOutline points{};
    /// If it is set, this is a tile object, whose `size` is in pixels on the screen.
    std::optional<TileView> tile{};
};

/// Returns the outline of an object that is not a tile. It has no points if the object is a marker
/// or has no size.
[[nodiscard]] TiledOutline outline_of(const TiledObject& object, const Eigen::Affine2d& to_screen);

/// Returns the collision shapes of a tile in a tile layer, relative to the anchor of its cell.
[[nodiscard]] std::vector<TiledOutline> shapes_in_cell(const TileView& view, const TileGrid& grid);

/// Returns the collision shapes of a tile object.
[[nodiscard]] std::vector<TiledOutline> shapes_of_tile_object(const TiledObject& object,
                                                              const TileGrid& grid);

/// Returns the ground that a tile object's picture stands on. That is all of the picture, unless
/// the cells are diamonds. Then it shows something upright, on a diamond as wide as itself.
[[nodiscard]] TiledOutline base_of_tile_object(const TiledObject& object, const TileGrid& grid);

} // namespace atrium::importers
