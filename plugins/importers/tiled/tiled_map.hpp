#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/function_ref.hpp>
#include <atrium/importers.hpp>
#include <atrium/math.hpp>

// A map of the Tiled editor in memory, whether it was read from XML (TMX) or from JSON (TMJ).

namespace atrium::importers {

/// A layer's tiles, or one chunk of them.
struct TileBlock {
    int column = 0;
    int row = 0;
    int width = 0;
    int height = 0;
    /// Whether each place has a tile, row after row.
    std::vector<bool> filled{};
};

/// An object of an object layer, in pixels.
struct TiledObject {
    enum class Shape : std::uint8_t { rectangle, tile, ellipse, polygon, polyline, other };

    Shape shape = Shape::rectangle;
    Eigen::Vector2d position;
    Eigen::Vector2d size;
    /// Its clockwise rotation about `position`.
    double degrees = 0;
    /// The points of a polygon or a polyline, relative to `position`.
    std::vector<Eigen::Vector2d> points{};
};

/// A tile layer or an object layer.
struct TiledLayer {
    /// The names of the groups that hold it, and then its own.
    std::vector<std::string> path;
    /// Whether it, or a group that holds it, is drawn with an offset from the grid.
    bool offset = false;
    std::vector<TileBlock> blocks{};
    std::vector<TiledObject> objects{};
};

struct TiledMap {
    std::string orientation;
    bool infinite = false;
    int width = 0;
    int height = 0;
    Eigen::Vector2d tile_pixels;
    /// They are in drawing order, the lowest first.
    std::vector<TiledLayer> layers;
};

[[nodiscard]] TiledMap read_tmx(std::string_view bytes);
[[nodiscard]] TiledMap read_tmj(std::string_view bytes);

/// Makes the importer of the `tiles` key, which raises a map's walls between a floor and a ceiling.
[[nodiscard]] Importer tile_importer(World& world);

} // namespace atrium::importers
