#include <algorithm>
#include <sstream>

#include <pugixml.hpp>

#include <atrium/error.hpp>

#include "tile_data.hpp"

namespace atrium::importers {
namespace {

/// Returns 0 if the attribute is missing.
double xml_number(pugi::xml_node node, const char* name)
{
    const pugi::xml_attribute attribute = node.attribute(name);
    return attribute.empty() ? 0 : tiled_number(attribute.value(), "`" + std::string(name) + "`");
}

int xml_tiles(pugi::xml_node node, const char* name)
{
    return tile_count(xml_number(node, name), name);
}

/// Joins the pieces of an element's text, which a comment may have split.
std::string xml_text(pugi::xml_node element)
{
    std::string text;
    for (const pugi::xml_node child : element.children()) {
        text += child.value();
    }
    return text;
}

/// Parses a `points` attribute, such as "0,0 16,0 16,8".
std::vector<Eigen::Vector2d> xml_points(pugi::xml_node shape)
{
    std::vector<Eigen::Vector2d> points;
    std::istringstream pairs(shape.attribute("points").value());
    for (std::string pair; pairs >> pair;) {
        const std::size_t comma = pair.find(',');
        points.emplace_back(
            tiled_number(pair.substr(0, comma), "a point's x"),
            tiled_number(comma == std::string::npos ? "" : pair.substr(comma + 1), "a point's y"));
    }
    return points;
}

TiledObject xml_object(pugi::xml_node node)
{
    using Shape = TiledObject::Shape;
    TiledObject object{node.attribute("gid").empty() ? Shape::rectangle : Shape::tile,
                       {xml_number(node, "x"), xml_number(node, "y")},
                       {xml_number(node, "width"), xml_number(node, "height")},
                       xml_number(node, "rotation")};
    for (const pugi::xml_node child : node.children()) {
        const std::string_view kind = child.name();
        if (kind == "polygon" || kind == "polyline") {
            object.shape = kind == "polygon" ? Shape::polygon : Shape::polyline;
            object.points = xml_points(child);
        } else if (kind == "ellipse") {
            object.shape = Shape::ellipse;
        } else if (kind == "point" || kind == "text") {
            object.shape = Shape::other;
        }
    }
    return object;
}

class TmxReader {
public:
    TiledMap read(pugi::xml_node root)
    {
        map_.orientation = root.attribute("orientation").as_string("orthogonal");
        map_.infinite = root.attribute("infinite").as_bool();
        map_.width = xml_tiles(root, "width");
        map_.height = xml_tiles(root, "height");
        map_.tile_pixels = {xml_number(root, "tilewidth"), xml_number(root, "tileheight")};
        read_group(root, {});
        return std::move(map_);
    }

private:
    void read_group(pugi::xml_node parent, const TiledLayer& group)
    {
        for (const pugi::xml_node node : parent.children()) {
            const std::string_view kind = node.name();
            const auto named = [&] {
                return layer_in(group, node.attribute("name").value(),
                                xml_number(node, "offsetx") != 0 ||
                                    xml_number(node, "offsety") != 0);
            };
            if (kind == "group") {
                read_group(node, named());
            } else if (kind == "layer") {
                add_layer(map_, named(), [&](TiledLayer& layer) { read_tiles(node, layer); });
            } else if (kind == "objectgroup") {
                add_layer(map_, named(), [&](TiledLayer& layer) {
                    for (const pugi::xml_node object : node.children("object")) {
                        layer.objects.push_back(xml_object(object));
                    }
                });
            }
        }
    }

    void read_tiles(pugi::xml_node node, TiledLayer& layer)
    {
        const pugi::xml_node data = node.child("data");
        for (const pugi::xml_node chunk : data.children("chunk")) {
            layer.blocks.push_back(read_block(chunk, chunk, data));
        }
        if (layer.blocks.empty() && !(map_.infinite && data.first_child().empty())) {
            layer.blocks.push_back(read_block(node, data, data));
        }
    }

    TileBlock read_block(pugi::xml_node place, pugi::xml_node content, pugi::xml_node format)
    {
        const auto extent = [&](const char* name, int fallback) {
            return place.attribute(name).empty() ? fallback : xml_tiles(place, name);
        };
        TileBlock block{xml_tiles(place, "x"), xml_tiles(place, "y"), extent("width", map_.width),
                        extent("height", map_.height)};
        if (const std::string_view encoding = format.attribute("encoding").value();
            !encoding.empty()) {
            decoder_.from_text(block, xml_text(content), encoding,
                               format.attribute("compression").value());
            return block;
        }
        decoder_.from_ids(block, [&](FunctionRef<void(std::uint32_t)> add) {
            for (const pugi::xml_node tile : content.children("tile")) {
                add(tile_id(xml_number(tile, "gid")));
            }
        });
        return block;
    }

    TiledMap map_;
    TileDecoder decoder_;
};

} // namespace

TiledMap read_tmx(std::string_view bytes)
{
    pugi::xml_document document;
    const pugi::xml_parse_result result = document.load_buffer(bytes.data(), bytes.size());
    if (result.status != pugi::status_ok) {
        const auto line = std::ranges::count(bytes.substr(0, result.offset), '\n') + 1;
        throw Error("it is cut off, or is not XML, at line " + std::to_string(line) + ": " +
                    result.description());
    }
    if (document.child("map").empty()) {
        throw Error("it is not a Tiled map, since it has no <map>");
    }
    return TmxReader().read(document.child("map"));
}

} // namespace atrium::importers
