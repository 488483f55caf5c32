#include "tiled_library.hpp"

#include <atrium/detail/require.hpp>

#include "bytes.hpp"
#include "tiled_map.hpp"

namespace atrium::importers {
namespace {

/// Returns nothing if the object does not name its shape.
std::optional<TiledObject::Shape> shape_named_by(TiledNode object)
{
    using enum TiledObject::Shape;
    if (object.has("polygon") || object.has("polyline")) {
        return object.has("polygon") ? polygon : polyline;
    }
    if (object.flag("ellipse") || object.flag("capsule")) {
        return object.flag("ellipse") ? ellipse : capsule;
    }
    return object.flag("point") || object.has("text") ? std::optional(marker) : std::nullopt;
}

std::optional<Eigen::Vector2d> object_alignment(TiledNode tileset)
{
    // The places of a grid of three by three, row after row.
    const auto place = static_cast<int>(tileset.choice(
        "objectalignment", {"unspecified", "topleft", "top", "topright", "left", "center", "right",
                            "bottomleft", "bottom", "bottomright"}));
    if (place == 0) {
        return std::nullopt;
    }
    return Eigen::Vector2i((place - 1) % 3, (place - 1) / 3).cast<double>() / 2;
}

/// A tile may have a picture of its own, or a part of one.
Eigen::Vector2d picture_size(TiledNode tile, const Eigen::Vector2d& in_tileset)
{
    for (const Eigen::Vector2d& size :
         {Eigen::Vector2d(tile.number("width"), tile.number("height")),
          Eigen::Vector2d(tile.number("imagewidth"), tile.number("imageheight"))}) {
        if (size.minCoeff() > 0) {
            return size;
        }
    }
    return in_tileset;
}

/// Maps the positions of a tile's collision shapes to pixels of its picture. In an isometric
/// tileset they follow the axes of one cell, which lies at the picture's bottom left.
Eigen::Affine2d shapes_to_picture(TiledNode grid, const Eigen::Vector2d& picture)
{
    Eigen::Affine2d transform = Eigen::Affine2d::Identity();
    if (grid.choice("orientation", {"orthogonal", "isometric"}) == 1) {
        const Eigen::Vector2d cell(grid.number("width"), grid.number("height"));
        require(cell.minCoeff() > 0, "its isometric `grid` has no size");
        transform.linear() = isometric_steps(cell) / cell.y();
        transform.translation() = Eigen::Vector2d(cell.x() / 2, picture.y() - cell.y());
    }
    return transform;
}

} // namespace

void TiledLibrary::Scope::add(TiledNode tileset)
{
    tilesets.insert_or_assign(tile_id(tileset.number("firstgid", 1)), Reference{tileset});
}

TiledLibrary::TiledLibrary(TiledNode map, const std::filesystem::path& folder) : map_{folder}
{
    for (const nlohmann::json& tileset : map.list("tilesets")) {
        map_.add(TiledNode(tileset));
    }
}

std::vector<std::string> TiledLibrary::missing_tilesets() const
{
    std::vector<std::string> files;
    for (const auto& [file, tileset] : external_) {
        if (!tileset.missing_file.empty()) {
            files.push_back(tileset.missing_file);
        }
    }
    return files;
}

TiledObject TiledLibrary::object(TiledNode node)
{
    return object(map_, node);
}

TiledObject TiledLibrary::object(Scope& scope, TiledNode node)
{
    Scope* base_scope = &scope;
    TiledNode base = node;
    if (const std::string file = node.text("template"); !file.empty()) {
        Template& found = template_at((scope.folder / file).lexically_normal());
        base_scope = &found.scope;
        base = TiledNode(found.document).child("object");
    }
    const auto inherited = [&](const char* key) { return node.number(key, base.number(key)); };
    const TiledNode shaped = shape_named_by(node) ? node : base;
    TiledObject result{.shape = shape_named_by(shaped).value_or(TiledObject::Shape::rectangle),
                       .position = {node.number("x"), node.number("y")},
                       .size = {inherited("width"), inherited("height")},
                       .degrees = inherited("rotation")};
    for (const nlohmann::json& item : shaped.list(shaped.has("polygon") ? "polygon" : "polyline")) {
        result.points.emplace_back(TiledNode(item).number("x"), TiledNode(item).number("y"));
    }
    points_ += result.points.size();
    check_limit(points_, max_outline_points, "points in its outlines");

    // A template counts tile ids in a tileset of its own.
    const std::uint32_t own_id = tile_id(node.number("gid"));
    if (const std::uint32_t id = own_id != 0 ? own_id : tile_id(base.number("gid"));
        (id & tile_bits) != 0) {
        require(!scope.is_tileset, "a tile's collision shape is itself a tile object");
        result.tile = tile(own_id != 0 ? scope : *base_scope, id);
        result.size = (result.size.array() != 0).select(result.size, result.tile->tile->size);
        if ((result.size.array() == 0).any()) {
            const std::string& missing = result.tile->tileset->missing_file;
            throw Error("a tile object has no size, and " +
                        (missing.empty() ? "no tileset gives it one"
                                         : "its tileset " + missing + " is missing"));
        }
    }
    return result;
}

TileView TiledLibrary::tile(Scope& scope, std::uint32_t id)
{
    const auto after = scope.tilesets.upper_bound(id & tile_bits);
    if (after == scope.tilesets.begin()) {
        return {&unknown_, &unknown_.plain, id};
    }
    auto& [first_id, reference] = *std::prev(after);
    if (reference.tileset == nullptr) {
        reference.tileset = &tileset_of(scope, reference.node);
    }
    const Tileset& tileset = *reference.tileset;
    const auto found = tileset.tiles.find((id & tile_bits) - first_id);
    return {&tileset, found != tileset.tiles.end() ? &found->second : &tileset.plain, id};
}

TiledLibrary::Template& TiledLibrary::template_at(const std::filesystem::path& file)
{
    const auto [entry, is_new] = templates_.try_emplace(file);
    Template& found = entry->second;
    if (is_new) {
        within_tiled("template", file.string(), [&] {
            found.document = read_tiled_document(file, "template");
            found.scope.folder = file.parent_path();
            found.scope.add(TiledNode(found.document).child("tileset"));
        });
    }
    return found;
}

const Tileset& TiledLibrary::tileset_of(const Scope& scope, TiledNode reference)
{
    const std::string source = reference.text("source");
    if (source.empty()) {
        within_tiled("tileset", reference.text("name"),
                     [&] { embedded_.push_back(read_tileset(reference, scope.folder)); });
        return embedded_.back();
    }
    const std::filesystem::path file = (scope.folder / source).lexically_normal();
    if (std::error_code ignored; !std::filesystem::exists(file, ignored)) {
        external_[file].missing_file = file.string();
    }
    if (!external_.contains(file)) {
        within_tiled("tileset", file.string(), [&] {
            const nlohmann::json document = read_tiled_document(file, "tileset");
            external_.emplace(file, read_tileset(TiledNode(document), file.parent_path()));
        });
    }
    return external_.at(file);
}

Tileset TiledLibrary::read_tileset(TiledNode node, const std::filesystem::path& folder)
{
    const TiledNode offset = node.child("tileoffset");
    Tileset tileset{.offset = {offset.number("x"), offset.number("y")},
                    .alignment = object_alignment(node),
                    .fits_grid = node.choice("tilerendersize", {"tile", "grid"}) == 1,
                    .keeps_aspect =
                        node.choice("fillmode", {"stretch", "preserve-aspect-fit"}) == 1,
                    .plain = {.size = {node.number("tilewidth"), node.number("tileheight")}}};
    const nlohmann::json* tiles = node.find("tiles");
    if (tiles == nullptr) {
        return tileset;
    }
    Scope scope{.folder = folder, .is_tileset = true};
    for (const auto& item : tiles->items()) {
        // Before Tiled 1.2, JSON had an object here, with the ids as its keys.
        const TiledNode source(item.value());
        Tile& tile = tileset.tiles[tile_id(
            tiles->is_object() ? tiled_number(item.key(), "a tile's id") : source.number("id"))];
        tile.size = picture_size(source, tileset.plain.size);
        for (const nlohmann::json& shape : source.child("objectgroup").list("objects")) {
            TiledOutline outline = outline_of(object(scope, TiledNode(shape)),
                                              shapes_to_picture(node.child("grid"), tile.size));
            if (!outline.points.empty()) {
                require(tile.size.minCoeff() > 0, "it has no `tilewidth` and `tileheight`");
                tile.shapes.push_back(std::move(outline));
            }
        }
    }
    return tileset;
}

} // namespace atrium::importers
