#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <atrium/function_ref.hpp>
#include <atrium/math.hpp>

// What Tiled's two formats have in common.

namespace atrium::importers {

/// A layer's tiles, or one chunk of them.
struct TileBlock {
    int column = 0;
    int row = 0;
    int width = 0;
    int height = 0;
    /// Row by row.
    std::vector<bool> filled{};
};

/// An object of an object layer, in pixels.
struct TiledObject {
    enum class Shape : std::uint8_t { rectangle, tile, ellipse, polygon, polyline, other };

    Shape shape = Shape::rectangle;
    Eigen::Vector2d position;
    Eigen::Vector2d size;
    /// Clockwise, about `position`.
    double degrees = 0;
    /// From `position`.
    std::vector<Eigen::Vector2d> points{};
};

/// A tile layer or an object layer.
struct TiledLayer {
    /// The names of the groups that hold it, and then its own.
    std::vector<std::string> path;
    /// Whether it, or a group that holds it, is drawn away from its place.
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
    /// From the bottom up.
    std::vector<TiledLayer> layers;
};

[[nodiscard]] TiledMap read_tmx(std::string_view bytes);
[[nodiscard]] TiledMap read_tmj(std::string_view bytes);

} // namespace atrium::importers
