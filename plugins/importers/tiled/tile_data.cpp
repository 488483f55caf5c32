#include "tile_data.hpp"

#include <cmath>

#include <atrium/error.hpp>

#include "bytes.hpp"

namespace atrium::importers {
namespace {

constexpr std::string_view tile_data_spaces = " \t\r\n";

std::string unpacked_tiles(std::string bytes, std::string_view compression, std::size_t size)
{
    if (compression == "zlib" || compression == "gzip") {
        return inflated(bytes, size);
    }
    if (compression == "zstd") {
        return zstd_decompressed(bytes, size);
    }
    if (!compression.empty()) {
        throw Error(unknown_name("compression", compression.substr(0, 40),
                                 std::vector<std::string>{"gzip", "zlib", "zstd"}));
    }
    return bytes;
}

void decode_tile_text(TileBlock& block, std::string_view text, TiledNode layer)
{
    if (layer.choice("encoding", {"base64", "csv"}) == 0) {
        const std::string bytes = unpacked_tiles(from_base64(text), layer.text("compression"),
                                                 std::size_t{4} * block.width * block.height);
        for (ByteReader ids(bytes); !ids.done();) {
            block.ids.push_back(ids.little_endian_32());
        }
        return;
    }
    for (text = text.substr(0, text.find_last_not_of(tile_data_spaces) + 1); !text.empty();) {
        const std::size_t end = std::min(text.find(','), text.size());
        block.ids.push_back(tile_id(tiled_number(text.substr(0, end), "a tile")));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
}

} // namespace

void decode_tiles(TileBlock& block, TiledNode source, TiledNode layer)
{
    if (const nlohmann::json* data = source.find("data"); data != nullptr && data->is_string()) {
        decode_tile_text(block, data->get_ref<const std::string&>(), layer);
    } else {
        for (const nlohmann::json& id : source.list("data")) {
            if (!id.is_number()) {
                throw Error("a tile is not a number");
            }
            block.ids.push_back(tile_id(id.get<double>()));
        }
    }
    if (block.ids.size() != static_cast<std::uint64_t>(block.width) * block.height) {
        throw Error("its data has " + std::to_string(block.ids.size()) + " tiles, not " +
                    std::to_string(block.width) + " x " + std::to_string(block.height));
    }
}

std::uint32_t tile_id(double number)
{
    // Some exporters write a flipped tile as a signed number.
    if (number != std::trunc(number) || number < std::numeric_limits<std::int32_t>::min() ||
        number > std::numeric_limits<std::uint32_t>::max()) {
        throw Error("a tile is not a whole number of 32 bits");
    }
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(number));
}

} // namespace atrium::importers
