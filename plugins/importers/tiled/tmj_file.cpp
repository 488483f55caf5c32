#include <nlohmann/json.hpp>

#include <atrium/error.hpp>

#include "bytes.hpp"
#include "tile_data.hpp"

namespace atrium::importers {
namespace {

using Json = nlohmann::json;

/// Returns null if the member is missing. Throws if it is not of the `expected` kind.
const Json* json_member(const Json& object, const char* key, bool (Json::*is_kind)() const noexcept,
                        const char* expected)
{
    const auto found = object.find(key);
    if (found == object.end() || found->is_null()) {
        return nullptr;
    }
    if (!((*found).*is_kind)()) {
        throw Error("`" + std::string(key) + "` must be " + expected);
    }
    return &*found;
}

double json_number(const Json& object, const char* key, double fallback = 0)
{
    const Json* found = json_member(object, key, &Json::is_number, "a number");
    return found != nullptr ? found->get<double>() : fallback;
}

int json_tiles(const Json& object, const char* key, int fallback = 0)
{
    return tile_count(json_number(object, key, fallback), key);
}

std::string json_text(const Json& object, const char* key, const char* fallback = "")
{
    const Json* found = json_member(object, key, &Json::is_string, "text");
    return found != nullptr ? found->get<std::string>() : fallback;
}

bool json_flag(const Json& object, const char* key)
{
    const Json* found = json_member(object, key, &Json::is_boolean, "true or false");
    return found != nullptr && found->get<bool>();
}

std::span<const Json> json_list(const Json& object, const char* key)
{
    const Json* found = json_member(object, key, &Json::is_array, "a list");
    return found != nullptr ? found->get_ref<const Json::array_t&>() : std::span<const Json>();
}

TiledObject json_object(const Json& node)
{
    using Shape = TiledObject::Shape;
    TiledObject object{node.contains("gid") ? Shape::tile : Shape::rectangle,
                       {json_number(node, "x"), json_number(node, "y")},
                       {json_number(node, "width"), json_number(node, "height")},
                       json_number(node, "rotation")};
    if (const bool ring = node.contains("polygon"); ring || node.contains("polyline")) {
        object.shape = ring ? Shape::polygon : Shape::polyline;
        for (const Json& point : json_list(node, ring ? "polygon" : "polyline")) {
            object.points.emplace_back(json_number(point, "x"), json_number(point, "y"));
        }
    } else if (json_flag(node, "ellipse")) {
        object.shape = Shape::ellipse;
    } else if (json_flag(node, "point") || node.contains("text")) {
        object.shape = Shape::other;
    }
    return object;
}

class TmjReader {
public:
    TiledMap read(const Json& root)
    {
        map_.orientation = json_text(root, "orientation", "orthogonal");
        map_.infinite = json_flag(root, "infinite");
        map_.width = json_tiles(root, "width");
        map_.height = json_tiles(root, "height");
        map_.tile_pixels = {json_number(root, "tilewidth"), json_number(root, "tileheight")};
        read_group(root, {});
        return std::move(map_);
    }

private:
    void read_group(const Json& parent, const TiledLayer& group)
    {
        for (const Json& node : json_list(parent, "layers")) {
            const std::string kind = json_text(node, "type", "tilelayer");
            const TiledLayer named =
                layer_in(group, json_text(node, "name"),
                         json_number(node, "offsetx") != 0 || json_number(node, "offsety") != 0);
            if (kind == "group") {
                read_group(node, named);
            } else if (kind == "tilelayer") {
                add_layer(map_, named, [&](TiledLayer& layer) { read_tiles(node, layer); });
            } else if (kind == "objectgroup") {
                add_layer(map_, named, [&](TiledLayer& layer) {
                    for (const Json& object : json_list(node, "objects")) {
                        layer.objects.push_back(json_object(object));
                    }
                });
            } else if (kind != "imagelayer") {
                throw Error(unknown_name(
                    "type of layer", kind.substr(0, 40),
                    std::vector<std::string>{"tilelayer", "objectgroup", "imagelayer", "group"}));
            }
        }
    }

    void read_tiles(const Json& source, TiledLayer& layer)
    {
        for (const Json& chunk : json_list(source, "chunks")) {
            layer.blocks.push_back(read_block(chunk, source));
        }
        if (layer.blocks.empty() && (!map_.infinite || source.contains("data"))) {
            layer.blocks.push_back(read_block(source, source));
        }
    }

    TileBlock read_block(const Json& node, const Json& format)
    {
        TileBlock block{json_tiles(node, "x"), json_tiles(node, "y"),
                        json_tiles(node, "width", map_.width),
                        json_tiles(node, "height", map_.height)};
        if (node.contains("data") && node["data"].is_string()) {
            decoder_.from_text(block, node["data"].get_ref<const std::string&>(),
                               json_text(format, "encoding", "base64"),
                               json_text(format, "compression"));
            return block;
        }
        decoder_.from_ids(block, [&](FunctionRef<void(std::uint32_t)> add) {
            for (const Json& id : json_list(node, "data")) {
                if (!id.is_number()) {
                    throw Error("a tile is not a number");
                }
                add(tile_id(id.get<double>()));
            }
        });
        return block;
    }

    TiledMap map_;
    TileDecoder decoder_;
};

} // namespace

TiledMap read_tmj(std::string_view bytes)
{
    const auto check_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
        // A group is an object in a list, and a layer has a few levels of its own.
        check_limit(std::max(0, depth / 2 - 4), max_nesting, "levels of nesting");
        return true;
    };
    Json root;
    try {
        root = Json::parse(bytes, check_depth, true, true);
    } catch (const Json::exception& error) {
        // The library's text starts with a code, and may quote any amount of input.
        const std::string_view text = error.what();
        throw Error("it is cut off, or is not JSON: " +
                    std::string(text.substr(text.find("] ") + 2, 200)));
    }
    if (!root.contains("layers")) {
        throw Error("it is not a Tiled map, since it has no `layers`");
    }
    return TmjReader().read(root);
}

} // namespace atrium::importers
