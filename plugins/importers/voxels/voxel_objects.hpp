#pragma once

#include <atrium/importers.hpp>
#include <atrium/voxels.hpp>

#include "object_models.hpp"
#include "surfaces.hpp"
#include "voxel_model.hpp"

namespace atrium::importers {

/// Puts what a MagicaVoxel file shows in its first frame into `model`, with Y up, and with the
/// corner of its models' bounds at the origin.
void read_vox(std::string_view bytes, SurfaceRules& surfaces, VoxelModel& model);

/// Puts the blocks of a Sponge schematic, of version 1, 2 or 3, into `model`.
void read_schem(std::string_view bytes, SurfaceRules& surfaces, VoxelModel& model);

/// Implements the Voxels service, and keeps the grid behind each of its objects.
class VoxelObjects final : public Voxels {
public:
    explicit VoxelObjects(World& world) : world_(&world), models_(world, "made of voxels") {}

    /// Makes the importer of the `voxels` key, with its `set_voxel` edit.
    [[nodiscard]] Importer importer() const;

    ObjectId add(ObjectSettings settings, const std::filesystem::path& file,
                 const Value& options) override;
    void set(ObjectId object, std::span<const VoxelChange> changes) override;
    [[nodiscard]] std::optional<MaterialId> at(ObjectId object, const Voxel& voxel) const override;

private:
    [[nodiscard]] Imported read(const std::filesystem::path& file, const Value& options) const;

    World* world_;
    ObjectModels<VoxelModel> models_;
};

} // namespace atrium::importers
