// Turns a 2D Tiled map into one storey. On a square grid, the tiles that fill their cells become
// voxels as high as the storey, so that the voxel mesher merges their faces. All other tiles, and
// the objects, are extruded from their outlines. A floor and a ceiling cover the whole plan, whose
// x and y become the world's x and z.

#include "tile_importer.hpp"

#include <algorithm>

#include <atrium/detail/require.hpp>

#include "bytes.hpp"
#include "import_context.hpp"
#include "tiled_library.hpp"
#include "tiled_map.hpp"
#include "voxels/voxel_model.hpp"

namespace atrium::importers {
namespace {

/// The thickness of the floor and the ceiling, in metres. They are solid so that they enclose rooms
/// and muffle sound as a building's do.
constexpr float slab_thickness = 0.25F;

/// The option `tile_shapes`: whether a tile's collision shapes take the place of the whole tile,
/// are all that makes a wall, or are not read.
enum class TileShapes : std::uint8_t { prefer, only, ignore };

struct StoreySettings {
    float tile_size;
    float height;
    TileShapes shapes;
};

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

/// Whether the shapes are one polygon with the corners of the cell.
bool is_whole_cell(const std::vector<TiledOutline>& shapes, const PlanOutline& cell)
{
    return shapes.size() == 1 && shapes.front().closed &&
           std::ranges::is_permutation(shapes.front().points, cell,
                                       [](const Eigen::Vector2d& a, const Eigen::Vector2d& b) {
                                           return (a - b).norm() < 1e-6;
                                       });
}

class StoreyBuilder {
public:
    StoreyBuilder(const TiledMap& map, TiledLibrary& library, ImportContext& context,
                  const StoreySettings& settings)
        : grid_(&map.grid), library_(&library), context_(&context), settings_(settings),
          voxels_({settings.tile_size, settings.height, settings.tile_size})
    {
        if (map.extent) {
            cover(*map.extent);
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
        for (const TileBlock& block : layer.blocks) {
            add_tiles(block, layer.offset, *material);
        }
        for (const nlohmann::json& object : layer.objects) {
            for (const TiledOutline& outline : outlines_of(library_->object(TiledNode(object)))) {
                extrude(outline, layer.offset, *material, WallExtruder::SharedSides::kept);
            }
        }
    }

    Mesh finish()
    {
        const TiledOutline cell{grid_->cell()};
        for (const auto& [anchor, material] : cells_) {
            extrude(cell, Eigen::Vector2d(anchor.data()), material,
                    WallExtruder::SharedSides::removed);
        }
        add_slab("floor", -slab_thickness, 0);
        add_slab("ceiling", settings_.height, settings_.height + slab_thickness);
        return Mesh::join(std::array{extruder_.finish(), voxels_.finish()});
    }

private:
    /// Extends the floor and the ceiling over a block's cells.
    void cover(const TileBlock& block)
    {
        const Eigen::Vector2i first(block.column, block.row);
        const Eigen::Vector2i size(block.width, block.height);
        if (grid_->is_square()) {
            // Round as the voxels' corners are rounded, so that the slabs end flush with them.
            plan_.extend((first.cast<float>() * settings_.tile_size).cast<double>());
            plan_.extend(((first + size).cast<float>() * settings_.tile_size).cast<double>());
            return;
        }
        // Every other cell is shifted, so one of the two at each end reaches farthest.
        for (const int column : {0, 1, size.x() - 2, size.x() - 1}) {
            for (const int row : {0, 1, size.y() - 2, size.y() - 1}) {
                if (std::min(column, row) >= 0 && column < size.x() && row < size.y()) {
                    to_world(grid_->cell(), grid_->anchor(first.x() + column, first.y() + row));
                }
            }
        }
    }

    /// Moves points of the screen by `offset`, converts them to metres, and extends the floor and
    /// the ceiling over them.
    PlanOutline to_world(PlanOutline points, const Eigen::Vector2d& offset)
    {
        for (Eigen::Vector2d& point : points) {
            point = grid_->to_plan(point + offset) * settings_.tile_size;
            plan_.extend(point);
        }
        return points;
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

    /// Returns an offset in cells, if it moves each square cell onto another.
    [[nodiscard]] std::optional<Eigen::Vector2i> in_whole_cells(const Eigen::Vector2d& offset) const
    {
        const Eigen::Vector2d cells = offset.isZero(0) ? offset : grid_->to_plan(offset);
        const Eigen::Vector2d whole = cells.array().round();
        if (grid_->is_square() && (cells - whole).norm() < 1e-9 &&
            whole.norm() < max_voxel_coordinate) {
            return whole.cast<int>();
        }
        return std::nullopt;
    }

    void add_tiles(const TileBlock& block, const Eigen::Vector2d& offset, MaterialId material)
    {
        const std::optional<Eigen::Vector2i> shift = in_whole_cells(offset);
        const BlockId wall = voxels_.id_of({material});
        // A higher layer overrides a cell's material only if it has one, since a collision layer
        // often lies over the walls.
        const bool overrides = material != object_material;
        for (int i = 0; i < std::ssize(block.ids); ++i) {
            if ((block.ids[i] & tile_bits) == 0) {
                continue;
            }
            const int column = block.column + i % block.width;
            const int row = block.row + i / block.width;
            const Eigen::Vector2d anchor = grid_->anchor(column, row) + offset;
            if (const std::vector<TiledOutline>* shapes = shapes_of(block.ids[i])) {
                for (const TiledOutline& shape : *shapes) {
                    extrude(shape, anchor, material, WallExtruder::SharedSides::removed);
                }
            } else if (!shift) {
                add_cell(anchor, material, overrides);
            } else if (const Voxel voxel(column + shift->x(), 0, row + shift->y());
                       overrides || !voxels_.material_at(voxel)) {
                voxels_.put(voxel, wall);
                cover({voxel.x(), voxel.z(), 1, 1});
            }
        }
    }

    void add_cell(const Eigen::Vector2d& anchor, MaterialId material, bool overrides)
    {
        require(anchor.allFinite(), "a tile lies beyond 1e9 m");
        MaterialId& kept = cells_.try_emplace({anchor.x(), anchor.y()}, material).first->second;
        kept = overrides ? material : kept;
        check_limit(cells_.size() * grid_->cell().size(), max_outline_points,
                    "points in its outlines");
    }

    /// Returns the outlines of a tile's walls relative to its anchor, or null if it fills its cell.
    const std::vector<TiledOutline>* shapes_of(std::uint32_t id)
    {
        if (settings_.shapes == TileShapes::ignore) {
            return nullptr;
        }
        const TileView view = library_->tile(id);
        if (view.tile->shapes.empty()) {
            return settings_.shapes == TileShapes::only ? &view.tile->shapes : nullptr;
        }
        const auto [entry, is_new] = placed_shapes_.try_emplace(id);
        std::vector<TiledOutline>& shapes = entry->second;
        if (is_new) {
            shapes = shapes_in_cell(view, *grid_);
            if (is_whole_cell(shapes, grid_->cell())) {
                shapes.clear();
            }
        }
        return shapes.empty() ? nullptr : &shapes;
    }

    [[nodiscard]] std::vector<TiledOutline> outlines_of(const TiledObject& object) const
    {
        if (!object.tile) {
            return {outline_of(object, Eigen::Affine2d(grid_->object_to_screen()))};
        }
        if (settings_.shapes == TileShapes::only ||
            (settings_.shapes == TileShapes::prefer && !object.tile->tile->shapes.empty())) {
            return shapes_of_tile_object(object, *grid_);
        }
        return {base_of_tile_object(object, *grid_)};
    }

    void extrude(const TiledOutline& outline, const Eigen::Vector2d& offset, MaterialId material,
                 WallExtruder::SharedSides sharing)
    {
        const PlanOutline points = to_world(outline.points, offset);
        if (outline.closed) {
            extruder_.add_prism(points, 0, settings_.height, material, sharing);
        } else {
            extruder_.add_sheets(points, 0, settings_.height, material);
        }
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

    const TileGrid* grid_;
    TiledLibrary* library_;
    ImportContext* context_;
    StoreySettings settings_;
    VoxelModel voxels_;
    /// The materials of the filled cells that are not voxels, by their anchors.
    std::map<std::array<double, 2>, MaterialId> cells_;
    /// What shapes_in_cell() gave for each id. It is empty if that was the whole cell.
    std::map<std::uint32_t, std::vector<TiledOutline>> placed_shapes_;
    WallExtruder extruder_;
    Eigen::AlignedBox2d plan_;
};

StoreySettings read_storey_settings(Fields& fields)
{
    const Value* shapes = fields.optional("tile_shapes");
    return {
        fields.number("tile_size", 1, cell_lengths), fields.number("wall_height", 3, cell_lengths),
        shapes != nullptr ? static_cast<TileShapes>(shapes->choice({"prefer", "only", "ignore"}))
                          : TileShapes::prefer};
}

Imported read_tile_map(World& world, const std::filesystem::path& file, const Value& options)
{
    Fields fields(options);
    const StoreySettings settings = read_storey_settings(fields);
    const Value* wall_layers = fields.optional("wall_layers");
    ImportContext context(world, file, options);
    nlohmann::json document;
    std::optional<TiledMap> read;
    context.with_file_name([&] {
        document = read_tiled_document(file, "map");
        read = read_tiled_map(TiledNode(document));
    });
    const TiledMap& map = *read;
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
        TiledLibrary library(TiledNode(document), file.parent_path());
        StoreyBuilder storey(map, library, context, settings);
        for (const TiledLayer& layer : map.layers) {
            if (is_wall(layer)) {
                within_tiled("layer", layer.path.back(), [&] { storey.add_walls(layer); });
            }
        }
        for (const std::string& tileset : library.missing_tilesets()) {
            const std::string problem = "the tileset " + tileset + " is missing";
            if (settings.shapes == TileShapes::only) {
                throw Error(problem + ", and `tile_shapes: only` needs it");
            }
            context.warn(problem + ", so its tiles have no collision shapes, alignment or offset");
        }
        return storey.finish();
    })};
}

} // namespace

Importer tile_importer(World& world)
{
    return {.key = "tiles",
            .extensions = {".tmx", ".tmj"},
            .options = {"wall_layers", "tile_size", "wall_height", "tile_shapes", "surfaces"},
            .read = [&world](const std::filesystem::path& file, const Value& options) {
                return read_tile_map(world, file, options);
            }};
}

} // namespace atrium::importers
