#include "tiled_map.hpp"

#include <atrium/detail/require.hpp>

#include "bytes.hpp"

namespace atrium::importers {
namespace {

/// This counts the tiles of all layers together.
constexpr std::uint64_t max_tiles = std::uint64_t{1} << 26U;
constexpr std::size_t max_layers = 4096;
constexpr std::size_t max_layer_name = 1024;

class TiledLayerReader {
public:
    explicit TiledLayerReader(TiledNode root)
        : infinite_(root.flag("infinite")), width_(root.tiles("width")),
          height_(root.tiles("height"))
    {
        read_group(root, {});
    }

    [[nodiscard]] std::optional<TileBlock> extent() const
    {
        return infinite_ ? std::nullopt : std::optional(TileBlock{0, 0, width_, height_});
    }

    std::vector<TiledLayer> take_layers() { return std::move(layers_); }

private:
    void read_group(TiledNode parent, const TiledLayer& group)
    {
        enum class Kind : std::uint8_t { tiles, objects, layers, image };
        for (const nlohmann::json& item : parent.list("layers")) {
            const TiledNode node(item);
            const auto kind = static_cast<Kind>(
                node.choice("type", {"tilelayer", "objectgroup", "group", "imagelayer"}));
            TiledLayer layer{group.path, group.offset + Eigen::Vector2d(node.number("offsetx"),
                                                                        node.number("offsety"))};
            layer.path.push_back(node.text("name"));
            check_limit(group.path.size(), max_nesting, "levels of nested groups");
            check_limit(layer.path.back().size(), max_layer_name, "bytes in a layer's name");
            if (kind == Kind::layers) {
                read_group(node, layer);
            } else if (kind != Kind::image) {
                check_limit(layers_.size() + 1, max_layers, "layers");
                within_tiled("layer", layer.path.back(), [&] {
                    if (kind == Kind::tiles) {
                        read_tiles(node, layer);
                    } else {
                        layer.objects = node.list("objects");
                    }
                });
                layers_.push_back(std::move(layer));
            }
        }
    }

    void read_tiles(TiledNode node, TiledLayer& layer)
    {
        for (const nlohmann::json& chunk : node.list("chunks")) {
            layer.blocks.push_back(read_block(TiledNode(chunk), node));
        }
        if (layer.blocks.empty() && (!infinite_ || node.has("data"))) {
            layer.blocks.push_back(read_block(node, node));
        }
    }

    TileBlock read_block(TiledNode source, TiledNode layer)
    {
        TileBlock block{source.tiles("x") + source.tiles("startx"),
                        source.tiles("y") + source.tiles("starty"), source.tiles("width", width_),
                        source.tiles("height", height_)};
        require(block.width >= 0 && block.height >= 0, "its width or height is negative");
        tiles_ += static_cast<std::uint64_t>(block.width) * block.height;
        check_limit(tiles_, max_tiles, "tiles, with the layers before it");
        decode_tiles(block, source, layer);
        return block;
    }

    bool infinite_;
    int width_;
    int height_;
    std::uint64_t tiles_ = 0;
    std::vector<TiledLayer> layers_;
};

} // namespace

TiledMap read_tiled_map(TiledNode root)
{
    TiledLayerReader reader(root);
    return {TileGrid(root), reader.extent(), reader.take_layers()};
}

void within_tiled(std::string_view kind, const std::string& name, FunctionRef<void()> step)
{
    try {
        step();
    } catch (const Error& error) {
        throw Error(std::string(kind) + " \"" + name + "\": " + error.what());
    }
}

} // namespace atrium::importers
