#pragma once

#include <map>

#include <atrium/importers.hpp>
#include <atrium/voxels.hpp>
#include <atrium/world.hpp>

#include "voxel_model.hpp"

namespace atrium::importers {

/// Keeps the voxels behind a world's voxel objects, for as long as they have those meshes.
class VoxelObjects final : public Voxels {
public:
    explicit VoxelObjects(World& world);
    VoxelObjects(const VoxelObjects&) = delete;
    VoxelObjects& operator=(const VoxelObjects&) = delete;
    ~VoxelObjects() = default;

    /// The importer of `voxels:`, with `set_voxel`.
    [[nodiscard]] Importer importer() const;

    ObjectId add(ObjectSettings settings, const std::filesystem::path& file,
                 const Value& options) override;
    void set(ObjectId object, std::span<const VoxelChange> changes) override;
    [[nodiscard]] std::optional<MaterialId> at(ObjectId object, const Voxel& voxel) const override;

private:
    [[nodiscard]] Imported read(const std::filesystem::path& file, const Value& options) const;
    void check_is_voxels(ObjectId object) const;

    World* world_;
    std::map<ObjectId, VoxelModel> models_;
    Subscription removals_;
    Subscription rebuilds_;
};

} // namespace atrium::importers
