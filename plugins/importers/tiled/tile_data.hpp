#pragma once

#include <cstdint>
#include <vector>

#include "tiled_document.hpp"

// Decodes the tiles of a layer.

namespace atrium::importers {

/// The bits of a global tile id that say which tile it is, with 0 for none. The four bits above
/// them flip and turn its picture.
inline constexpr std::uint32_t tile_bits = 0x0FFFFFFF;

/// A layer's tiles, or one chunk of them.
struct TileBlock {
    int column = 0;
    int row = 0;
    int width = 0;
    int height = 0;
    /// Global tile ids, row after row.
    std::vector<std::uint32_t> ids{};
};

/// Fills a block from the `data` of `source`, which is `layer` itself or one of its chunks. That is
/// a list, CSV, or base64 that may be compressed.
void decode_tiles(TileBlock& block, TiledNode source, TiledNode layer);

/// Converts a number to a global tile id. Throws unless it is a 32-bit integer.
[[nodiscard]] std::uint32_t tile_id(double number);

} // namespace atrium::importers
