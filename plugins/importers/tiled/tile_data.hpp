#pragma once

#include "tiled_map.hpp"

// For the readers of both formats.

namespace atrium::importers {

/// Fills one map's blocks, and holds their sum to the limit before it decodes anything.
class TileDecoder {
public:
    /// For tiles that are listed one by one. `list` calls its argument with each id.
    void from_ids(TileBlock& block, FunctionRef<void(FunctionRef<void(std::uint32_t)>)> list);
    void from_text(TileBlock& block, std::string_view text, std::string_view encoding,
                   std::string_view compression);

private:
    std::uint64_t tiles_ = 0;
};

/// All of `text` but the space around it, whatever the locale. Errors call it `what`.
[[nodiscard]] double tiled_number(std::string_view text, std::string_view what);
/// A tile's id, with its flags.
[[nodiscard]] std::uint32_t tile_id(double number);
/// A position or a size in tiles.
[[nodiscard]] int tile_count(double number, std::string_view what);

/// Has `read` fill a layer, adding its name to any Error, and appends it to the map.
void add_layer(TiledMap& map, TiledLayer layer, FunctionRef<void(TiledLayer&)> read);

/// An empty layer or group inside `group`.
[[nodiscard]] TiledLayer layer_in(const TiledLayer& group, std::string name, bool offset);

} // namespace atrium::importers
