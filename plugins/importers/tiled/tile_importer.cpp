// Turns a 2D Tiled map into one storey. The tiles of the wall layers become voxels as high as the
// storey, so that the voxel mesher merges their faces. The objects of those layers are extruded,
// and a floor and a ceiling cover the whole plan. The map's x and y become the world's x and z.

#include <algorithm>
#include <numbers>

#include "bytes.hpp"
#include "extrusion.hpp"
#include "import_context.hpp"
#include "tiled_map.hpp"
#include "voxels/voxel_model.hpp"

namespace atrium::importers {
namespace {

/// The thickness of the floor and the ceiling, in metres. They are solid so that they enclose rooms
/// and muffle sound as a building's do.
constexpr float slab_thickness = 0.25F;
/// An ellipse becomes a polygon of this many sides, which lies within 1% of its radius.
constexpr int ellipse_sides = 24;

/// Chooses the format by the file's content, since Tiled also saves maps as .json and .xml.
TiledMap read_tiled(const std::filesystem::path& file)
{
    const std::string bytes = read_bytes(file);
    const std::size_t start = bytes.find_first_of("<{");
    const bool json = start != std::string::npos ? bytes[start] == '{'
                                                 : lower_case(file.extension().string()) != ".tmx";
    TiledMap map = json ? read_tmj(bytes) : read_tmx(bytes);
    if (map.orientation != "orthogonal" && map.orientation != "isometric") {
        throw Error("its orientation is \"" + map.orientation.substr(0, 40) +
                    "\", and only orthogonal and isometric maps have a square grid");
    }
    if (map.orientation == "isometric") {
        // Objects are then placed in units of the tiles' height along both axes.
        map.tile_pixels.x() = map.tile_pixels.y();
    }
    return map;
}

/// Returns the names by which a user may refer to a layer: its own, those of its groups, and
/// "group/layer".
std::vector<std::string> layer_names(const TiledLayer& layer)
{
    std::vector<std::string> names(layer.path.rbegin(), layer.path.rend());
    std::string path = layer.path.front();
    for (const std::string& name : std::span(layer.path).subspan(1)) {
        names.push_back(path += "/" + name);
    }
    return names;
}

bool is_called(const TiledLayer& layer, const std::string& pattern)
{
    return std::ranges::any_of(layer_names(layer), [&](const std::string& name) {
        return matches(lower_case(pattern), lower_case(name));
    });
}

/// Returns the patterns that select wall layers. `given` is a list of patterns, one pattern, or
/// null for the defaults. Throws if a given one matches no layer.
std::vector<std::string> wall_patterns(const TiledMap& map, const Value* given)
{
    if (given == nullptr) {
        return {"*wall*", "*collision*"};
    }
    std::vector<std::string> patterns;
    for (const Value& item :
         given->kind() == Value::Kind::list ? given->items() : std::span(given, 1)) {
        if (std::ranges::none_of(map.layers, [&](const TiledLayer& layer) {
                return is_called(layer, item.text());
            })) {
            std::vector<std::string> known;
            for (const TiledLayer& layer : map.layers) {
                known.insert(known.end(), layer.path.begin(), layer.path.end());
            }
            std::ranges::sort(known);
            known.erase(std::unique(known.begin(), known.end()), known.end());
            item.fail(unknown_name("layer", item.text(), known));
        }
        patterns.push_back(item.text());
    }
    return patterns;
}

/// Returns an object's outline in pixels, relative to its position and before its rotation.
PlanOutline outline_of(const TiledObject& object)
{
    using Shape = TiledObject::Shape;
    const double width = object.size.x();
    const double height = object.size.y();
    if (object.shape == Shape::rectangle || object.shape == Shape::tile) {
        // A tile object stands on its position, and a rectangle hangs from it.
        const double far = object.shape == Shape::tile ? -height : height;
        return {{0.0, 0.0}, {width, 0.0}, {width, far}, {0.0, far}};
    }
    PlanOutline outline = object.points;
    for (int i = 0; object.shape == Shape::ellipse && i < ellipse_sides; ++i) {
        const double angle = 2 * std::numbers::pi * i / ellipse_sides;
        outline.emplace_back(width * (1 + std::cos(angle)) / 2, height * (1 + std::sin(angle)) / 2);
    }
    return outline;
}

class StoreyBuilder {
public:
    StoreyBuilder(const TiledMap& map, ImportContext& context, float tile_size, float height)
        : map_(&map), context_(&context), tile_size_(tile_size), height_(height),
          tiles_({tile_size, height, tile_size})
    {
        if (!map.infinite) {
            cover({0, 0, map.width, map.height});
        }
        for (const TiledLayer& layer : map.layers) {
            for (const TileBlock& block : layer.blocks) {
                cover(block);
            }
        }
    }

    void add_walls(const TiledLayer& layer)
    {
        const std::optional<MaterialId> material = material_of(layer);
        if (!material) {
            return;
        }
        if (layer.offset) {
            warn(layer, "its offset is ignored, and its walls keep to the grid");
        }
        for (const TileBlock& block : layer.blocks) {
            add_tiles(block, *material);
        }
        const auto skipped = std::ranges::count_if(layer.objects, [&](const TiledObject& object) {
            return !add_object(object, *material);
        });
        if (skipped > 0) {
            warn(layer, std::to_string(skipped) +
                            " of its objects have no shape of their own, and make no wall");
        }
    }

    Mesh finish()
    {
        add_slab("floor", -slab_thickness, 0);
        add_slab("ceiling", height_, height_ + slab_thickness);
        return Mesh::join(std::array{extruder_.finish(), tiles_.finish()});
    }

private:
    void warn(const TiledLayer& layer, const std::string& text) const
    {
        context_->warn("layer \"" + layer.path.back() + "\": " + text);
    }

    void cover(const TileBlock& block)
    {
        // Round as the walls' corners are rounded, so that the slabs end flush with them.
        const auto corner = [&](int column, int row) -> Eigen::Vector2d {
            return (Eigen::Vector2i(column, row).cast<float>() * tile_size_).cast<double>();
        };
        plan_.extend(corner(block.column, block.row));
        plan_.extend(corner(block.column + block.width, block.row + block.height));
    }

    std::optional<MaterialId> material_of(const TiledLayer& layer)
    {
        SurfaceRules& surfaces = context_->surfaces();
        if (const SurfaceRules::Rule* rule = surfaces.rule_for(layer_names(layer))) {
            return rule->material;
        }
        MaterialId material = object_material;
        for (auto name = layer.path.rbegin();
             name != layer.path.rend() && material == object_material; ++name) {
            material = surfaces.guess(*name);
        }
        return material;
    }

    /// A higher layer overrides a tile's material only if it has one, since a collision layer often
    /// lies over the walls.
    void add_tiles(const TileBlock& block, MaterialId material)
    {
        const BlockId wall = tiles_.id_of({material});
        for (int i = 0; i < std::ssize(block.filled); ++i) {
            const Voxel tile(block.column + i % block.width, 0, block.row + i / block.width);
            if (block.filled[i] && (material != object_material || !tiles_.material_at(tile))) {
                tiles_.put(tile, wall);
            }
        }
    }

    bool add_object(const TiledObject& object, MaterialId material)
    {
        if (map_->tile_pixels.minCoeff() <= 0) {
            throw Error("its objects cannot be placed without `tilewidth` and `tileheight`");
        }
        const Eigen::Rotation2Dd turn(object.degrees * std::numbers::pi / 180);
        PlanOutline outline = outline_of(object);
        for (Eigen::Vector2d& point : outline) {
            point = (turn * point + object.position).cwiseQuotient(map_->tile_pixels) * tile_size_;
            plan_.extend(point);
        }
        if (object.shape == TiledObject::Shape::polyline) {
            extruder_.add_sheets(outline, 0, height_, material);
            return outline.size() > 1;
        }
        return extruder_.add_prism(std::move(outline), 0, height_, material);
    }

    void add_slab(std::string_view name, float bottom, float top)
    {
        using Area = Eigen::AlignedBox2d;
        const std::optional<MaterialId> material = context_->surfaces().material_for(name);
        if (material && !plan_.isEmpty()) {
            extruder_.add_prism({plan_.min(), plan_.corner(Area::BottomRight), plan_.max(),
                                 plan_.corner(Area::TopLeft)},
                                bottom, top, *material);
        }
    }

    const TiledMap* map_;
    ImportContext* context_;
    float tile_size_;
    float height_;
    VoxelModel tiles_;
    WallExtruder extruder_;
    Eigen::AlignedBox2d plan_;
};

Imported read_tile_map(World& world, const std::filesystem::path& file, const Value& options)
{
    Fields fields(options);
    const float tile_size = fields.number("tile_size", 1, cell_lengths);
    const float height = fields.number("wall_height", 3, cell_lengths);
    const Value* wall_layers = fields.optional("wall_layers");
    ImportContext context(world, file, options);
    TiledMap map;
    context.with_file_name([&] { map = read_tiled(file); });
    const std::vector<std::string> patterns = wall_patterns(map, wall_layers);
    const auto is_wall = [&](const TiledLayer& layer) {
        return std::ranges::any_of(
            patterns, [&](const std::string& pattern) { return is_called(layer, pattern); });
    };
    if (wall_layers == nullptr && std::ranges::none_of(map.layers, is_wall)) {
        context.warn("it has no walls, since no layer's name holds \"wall\" or \"collision\"; name "
                     "the layers in `wall_layers`");
    }
    return {context.finish([&] {
        StoreyBuilder storey(map, context, tile_size, height);
        for (const TiledLayer& layer : map.layers) {
            if (is_wall(layer)) {
                storey.add_walls(layer);
            }
        }
        return storey.finish();
    })};
}

} // namespace

Importer tile_importer(World& world)
{
    return {.key = "tiles",
            .extensions = {".tmx", ".tmj"},
            .options = {"wall_layers", "tile_size", "wall_height", "surfaces"},
            .read = [&world](const std::filesystem::path& file, const Value& options) {
                return read_tile_map(world, file, options);
            }};
}

} // namespace atrium::importers
