#pragma once

#include <atrium/importers.hpp>
#include <atrium/voxels.hpp>

#include "object_models.hpp"
#include "voxel_model.hpp"

namespace atrium::importers {

class VoxelObjects final : public Voxels {
public:
    explicit VoxelObjects(World& world) : world_(&world), models_(world, "made of voxels") {}

    /// The importer of `voxels:`, with `set_voxel`.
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
