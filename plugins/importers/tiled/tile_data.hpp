#pragma once

#include "tiled_map.hpp"

// The decoding and the limits that the TMX and TMJ readers share.

namespace atrium::importers {

/// Decodes the tiles of one map. It checks the total of all blocks against the limit before it
/// decodes each one.
class TileDecoder {
public:
    /// Fills a block from tiles that are listed one by one. `list` calls its argument with each id.
    void from_ids(TileBlock& block, FunctionRef<void(FunctionRef<void(std::uint32_t)>)> list);
    /// Fills a block from CSV, or from base64 that may be compressed.
    void from_text(TileBlock& block, std::string_view text, std::string_view encoding,
                   std::string_view compression);

private:
    std::uint64_t tiles_ = 0;
};

/// Parses all of `text` as a number, whatever the locale, ignoring the space around it. An error
/// calls it `what`.
[[nodiscard]] double tiled_number(std::string_view text, std::string_view what);
/// Converts a number to a tile's id with its flip flags. Throws unless it is a 32-bit integer.
[[nodiscard]] std::uint32_t tile_id(double number);
/// Converts a number to a position or a size in tiles. Throws unless it is whole and in range.
[[nodiscard]] int tile_count(double number, std::string_view what);

/// Calls `read` to fill a layer, and appends it to the map. Any Error gets the layer's name.
void add_layer(TiledMap& map, TiledLayer layer, FunctionRef<void(TiledLayer&)> read);

/// Makes an empty layer or group inside `group`.
[[nodiscard]] TiledLayer layer_in(const TiledLayer& group, std::string name, bool offset);

} // namespace atrium::importers
