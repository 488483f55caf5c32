#include "tile_data.hpp"

#include <charconv>
#include <cmath>

#include <atrium/error.hpp>

#include "bytes.hpp"
#include "voxels/voxel_model.hpp"

namespace atrium::importers {
namespace {

/// This counts the tiles of all layers together.
constexpr std::uint64_t max_tiles = std::uint64_t{1} << 26U;
constexpr std::size_t max_layers = 4096;
constexpr std::size_t max_layer_name = 1024;
/// The four bits above these flip and turn a tile's picture.
constexpr std::uint32_t tile_bits = 0x0FFFFFFF;
constexpr std::string_view white_space = " \t\r\n";

std::string_view without_space(std::string_view text)
{
    text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
    return text.substr(0, text.find_last_not_of(white_space) + 1);
}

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

void list_csv(std::string_view text, FunctionRef<void(std::uint32_t)> add)
{
    for (text = without_space(text); !text.empty();) {
        const std::size_t end = std::min(text.find(','), text.size());
        add(tile_id(tiled_number(text.substr(0, end), "a tile")));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
}

} // namespace

void TileDecoder::from_ids(TileBlock& block,
                           FunctionRef<void(FunctionRef<void(std::uint32_t)>)> list)
{
    if (block.width < 0 || block.height < 0) {
        throw Error("its width or height is negative");
    }
    const std::uint64_t wanted = static_cast<std::uint64_t>(block.width) * block.height;
    tiles_ += wanted;
    check_limit(tiles_, max_tiles, "tiles, with the layers before it");
    list([&](std::uint32_t id) { block.filled.push_back((id & tile_bits) != 0); });
    if (block.filled.size() != wanted) {
        throw Error("its data has " + std::to_string(block.filled.size()) + " tiles, not " +
                    std::to_string(block.width) + " x " + std::to_string(block.height));
    }
}

void TileDecoder::from_text(TileBlock& block, std::string_view text, std::string_view encoding,
                            std::string_view compression)
{
    from_ids(block, [&](FunctionRef<void(std::uint32_t)> add) {
        if (encoding == "csv") {
            list_csv(text, add);
            return;
        }
        if (encoding != "base64") {
            throw Error(unknown_name("encoding", encoding.substr(0, 40),
                                     std::vector<std::string>{"base64", "csv"}));
        }
        const std::string bytes = unpacked_tiles(from_base64(text), compression,
                                                 std::size_t{4} * block.width * block.height);
        for (ByteReader ids(bytes); !ids.done();) {
            add(ids.little_endian_32());
        }
    });
}

double tiled_number(std::string_view text, std::string_view what)
{
    text = without_space(text);
    double number = 0;
    const char* end = text.data() + text.size();
    const auto [stop, problem] = std::from_chars(text.data(), end, number);
    if (problem != std::errc() || stop != end || !std::isfinite(number)) {
        throw Error(std::string(what) + " is \"" + std::string(text.substr(0, 40)) +
                    "\", which is not a number");
    }
    return number;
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

int tile_count(double number, std::string_view what)
{
    if (number != std::trunc(number) || std::abs(number) > max_voxel_coordinate) {
        throw Error("`" + std::string(what) +
                    "` must be a whole number of tiles, and the limit is " +
                    std::to_string(max_voxel_coordinate));
    }
    return static_cast<int>(number);
}

void add_layer(TiledMap& map, TiledLayer layer, FunctionRef<void(TiledLayer&)> read)
{
    check_limit(map.layers.size() + 1, max_layers, "layers");
    try {
        read(layer);
    } catch (const Error& error) {
        throw Error("layer \"" + layer.path.back() + "\": " + error.what());
    }
    map.layers.push_back(std::move(layer));
}

TiledLayer layer_in(const TiledLayer& group, std::string name, bool offset)
{
    check_limit(group.path.size(), max_nesting, "levels of nested groups");
    check_limit(name.size(), max_layer_name, "bytes in a layer's name");
    TiledLayer layer{group.path, group.offset || offset};
    layer.path.push_back(std::move(name));
    return layer;
}

} // namespace atrium::importers
