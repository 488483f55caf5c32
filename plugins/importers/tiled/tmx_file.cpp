// Translates Tiled's XML into its JSON form. Attributes have the same names in both, so only the
// elements need rules. Those that do not bear on geometry are left out.

#include <algorithm>
#include <sstream>

#include <pugixml.hpp>

#include <atrium/error.hpp>

#include "bytes.hpp"
#include "tiled_document.hpp"

namespace atrium::importers {
namespace {

/// A member that a child element has already given stays.
void copy_attributes(pugi::xml_node element, nlohmann::json& object)
{
    for (const pugi::xml_attribute attribute : element.attributes()) {
        object.emplace(attribute.name(), attribute.value());
    }
}

/// Parses a `points` attribute, such as "0,0 16,0 16,8".
nlohmann::json translate_points(pugi::xml_node shape)
{
    nlohmann::json points = nlohmann::json::array();
    std::istringstream pairs(shape.attribute("points").value());
    for (std::string pair; pairs >> pair;) {
        const std::size_t comma = pair.find(',');
        nlohmann::json& point = points.emplace_back();
        point["x"] = pair.substr(0, comma);
        point["y"] = comma == std::string::npos ? "" : pair.substr(comma + 1);
    }
    return points;
}

/// Returns the tiles in a <data> or a <chunk>, as a text if they are encoded and otherwise as a
/// list.
nlohmann::json translate_tiles(pugi::xml_node content, bool encoded)
{
    if (encoded) {
        // A comment may have split the text.
        std::string text;
        for (const pugi::xml_node piece : content.children()) {
            text += piece.value();
        }
        return text;
    }
    nlohmann::json ids = nlohmann::json::array();
    for (const pugi::xml_node tile : content.children("tile")) {
        ids.push_back(tiled_number(tile.attribute("gid").as_string("0"), "`gid`"));
    }
    return ids;
}

void translate_data(pugi::xml_node data, nlohmann::json& layer)
{
    const bool encoded = *data.attribute("encoding").value() != '\0';
    layer["encoding"] = data.attribute("encoding").value();
    layer["compression"] = data.attribute("compression").value();
    for (const pugi::xml_node element : data.children("chunk")) {
        nlohmann::json& chunk = layer["chunks"].emplace_back();
        chunk["data"] = translate_tiles(element, encoded);
        copy_attributes(element, chunk);
    }
    if (data.child("chunk").empty() && !data.first_child().empty()) {
        layer["data"] = translate_tiles(data, encoded);
    }
}

nlohmann::json translate_element(pugi::xml_node element, int depth)
{
    // A layer has a few levels of its own.
    check_limit(std::max(0, depth - 4), max_nesting, "levels of nested groups");
    const std::string_view parent = element.name();
    nlohmann::json object = nlohmann::json::object();
    for (const pugi::xml_node child : element.children()) {
        const std::string name = child.name();
        const auto is = [&](auto... names) { return ((name == names) || ...); };
        if (is("tileoffset", "grid") || (is("tileset", "object") && parent == "template") ||
            (is("objectgroup") && parent == "tile")) {
            object[name] = translate_element(child, depth + 1);
        } else if (is("tileset", "object", "tile")) {
            object[name + 's'].push_back(translate_element(child, depth + 1));
        } else if (is("layer", "objectgroup", "group")) {
            object["layers"].emplace_back(translate_element(child, depth + 1))["type"] =
                is("layer") ? "tilelayer" : name;
        } else if (is("polygon", "polyline")) {
            object[name] = translate_points(child);
        } else if (is("ellipse", "capsule", "point", "text")) {
            object[name] = true;
        } else if (is("image")) {
            object["imagewidth"] = child.attribute("width").as_string("0");
            object["imageheight"] = child.attribute("height").as_string("0");
        } else if (is("data")) {
            translate_data(child, object);
        }
    }
    copy_attributes(element, object);
    return object;
}

} // namespace

nlohmann::json translate_tmx(std::string_view bytes, const std::string& kind)
{
    pugi::xml_document document;
    const pugi::xml_parse_result result = document.load_buffer(bytes.data(), bytes.size());
    if (result.status != pugi::status_ok) {
        const auto line = std::ranges::count(bytes.substr(0, result.offset), '\n') + 1;
        throw Error("it is cut off, or is not XML, at line " + std::to_string(line) + ": " +
                    result.description());
    }
    const pugi::xml_node root = document.child(kind.c_str());
    if (root.empty()) {
        throw Error("it is not a Tiled " + kind + ", since it has no <" + kind + ">");
    }
    return translate_element(root, 0);
}

} // namespace atrium::importers
