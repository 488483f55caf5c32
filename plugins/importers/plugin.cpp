// The importers plugin turns files into meshes, and provides the Importers, Voxels, Terrains and
// Hulls services. All but the last run on the writer's thread.
//
// - meshes/ reads mesh files: OBJ, PLY and STL itself, and other formats through assimp.
//   Its folder assimp/ is the helper program in which assimp runs.
// - gltf/ reads glTF 2 files, with Draco and meshoptimizer for their compression.
// - tiled/ reads Tiled maps and extrudes their walls.
// - voxels/ reads MagicaVoxel files and Minecraft schematics into a grid that can be edited, and
//   meshes it.
// - terrain/ does the same for height maps.
// - convex_hulls.cpp makes convex hulls, through Qhull.
// - The rest is shared. surfaces.cpp maps a file's names to materials, import_context.cpp names the
//   file in errors, bytes.cpp and picture.cpp decode, and object_models.hpp keeps the grid behind
//   each editable object.
//
// The `max_` constants bound the memory and time that a damaged or hostile file can take. They are
// not tuning, and docs/limits.md lists those that users may meet.

#include <algorithm>

#include <atrium/detail/platform.hpp>
#include <atrium/importers.hpp>
#include <atrium/sound_fields.hpp>
#include <atrium/world.hpp>

#include "bytes.hpp"
#include "convex_hulls.hpp"
#include "import_context.hpp"
#include "meshes/mesh_importer.hpp"
#include "picture.hpp"
#include "surfaces.hpp"
#include "terrain/terrain_objects.hpp"
#include "tiled/tile_importer.hpp"
#include "voxels/voxel_objects.hpp"

namespace atrium::importers {

class ImportersPlugin final : public Plugin, public Importers {
public:
    ImportersPlugin(World& world, Fields& settings)
        : world_(world), voxels_(world), terrains_(world),
          importers_{mesh_importer(world, MeshConvention().overridden_by(settings)),
                     tile_importer(world), voxels_.importer(), terrains_.importer()}
    {
        world.provide<Voxels>(voxels_);
        world.provide<Terrains>(terrains_);
        world.provide<Hulls>(hulls_);
        world.provide<Importers>(*this);
    }

    Mesh load(const std::filesystem::path& file, const Value& options) override
    {
        const platform::MaskedFloatTraps masked;
        return import_file(for_file(file), file, options).mesh;
    }

    Raster load_field_map(const std::filesystem::path& file) override
    {
        const platform::MaskedFloatTraps masked;
        Raster map;
        ImportContext(world_, file, {}).with_file_name([&] {
            map = decode_picture(read_bytes(file), PixelValue::strength,
                                 std::size_t{SoundFields::max_side} * SoundFields::max_side);
        });
        return map;
    }

    void add(Importer importer) override
    {
        if (std::ranges::find(importers_, importer.key, &Importer::key) != importers_.end()) {
            throw Error("there is already an importer for the key \"" + importer.key + "\"");
        }
        for (const Importer& other : importers_) {
            const auto taken = std::ranges::find_first_of(importer.edits, other.edits, {},
                                                          &ImporterEdit::op, &ImporterEdit::op);
            if (taken != importer.edits.end()) {
                throw Error("there is already an importer with the edit \"" + taken->op + "\"");
            }
        }
        importers_.push_back(std::move(importer));
    }

    [[nodiscard]] std::span<const Importer> all() const override { return importers_; }

    [[nodiscard]] const Importer& for_file(const std::filesystem::path& file) const override
    {
        const std::string extension = lower_case(file.extension().string());
        const auto found =
            std::find_if(importers_.rbegin(), importers_.rend(), [&](const Importer& importer) {
                return std::ranges::count(importer.extensions, extension) > 0 &&
                       !(importer.key == "terrain" && is_raw_mesh(file));
            });
        if (found == importers_.rend()) {
            throw Error(
                file.string() + ": no importer reads \"" + extension +
                "\" files; meshes may be .obj, .gltf, .glb, .fbx, .ifc, .ply, .stl and "
                "whatever else assimp reads, tile maps .tmx or .tmj, voxels .vox or .schem, "
                "and height maps .png, .jpg, .r16 or .raw");
        }
        return *found;
    }

private:
    World& world_;
    VoxelObjects voxels_;
    TerrainObjects terrains_;
    ConvexHulls hulls_;
    std::vector<Importer> importers_;
};

} // namespace atrium::importers

ATRIUM_PLUGIN(atrium::importers::ImportersPlugin)
