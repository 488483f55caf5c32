#pragma once

#include <span>
#include <string>
#include <vector>

#include <atrium/function_ref.hpp>

#include "tile_data.hpp"
#include "tile_grid.hpp"

// The layers of a map of the Tiled editor, taken out of their groups.

namespace atrium::importers {

/// A tile layer or an object layer.
struct TiledLayer {
    /// The names of the groups that hold it, and then its own.
    std::vector<std::string> path{};
    /// The sum of its own offset and those of its groups, in pixels on the screen.
    Eigen::Vector2d offset = Eigen::Vector2d::Zero();
    std::vector<TileBlock> blocks{};
    /// They are read only if they make walls, since they may need other files.
    std::span<const nlohmann::json> objects{};
};

struct TiledMap {
    TileGrid grid;
    /// The cells of the map, with no ids. An infinite map has none.
    std::optional<TileBlock> extent;
    /// They are in drawing order, the lowest first.
    std::vector<TiledLayer> layers;
};

/// The result refers to the document.
[[nodiscard]] TiledMap read_tiled_map(TiledNode root);

/// Runs `step`, and puts `kind "name"` in front of any Error that it throws.
void within_tiled(std::string_view kind, const std::string& name, FunctionRef<void()> step);

} // namespace atrium::importers
