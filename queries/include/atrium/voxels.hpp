#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

#include <atrium/object.hpp>
#include <atrium/value.hpp>

namespace atrium {

/// A cell of an object's own grid, with Y up. It reaches from voxel_size * (x, y, z) to
/// voxel_size * (x + 1, y + 1, z + 1).
using Voxel = Eigen::Vector3i;

struct VoxelChange {
    Voxel voxel;
    /// Fills the whole cell. Nothing clears it.
    std::optional<MaterialId> material;
};

/// Objects that can be dug into and built onto. Get it from World::service. For the writer's
/// thread.
///
///     auto& voxels = world.service<Voxels>();
///     const ObjectId house = voxels.add({.name = "house"}, "house.schem");
///     voxels.set(house, {10, 26, 9}, world.material_id("glass"));
class Voxels {
public:
    static constexpr std::string_view id = "Voxels/1";
    static constexpr std::string_view plugin = "importers";

    /// World::add, with the mesh of a .vox or .schem file in place of `settings.mesh`. With no
    /// file, the object starts empty. `options` takes `voxel_size` and `surfaces`.
    virtual ObjectId add(ObjectSettings settings, const std::filesystem::path& file = {},
                         const Value& options = {}) = 0;

    /// Makes the changes in order, and meshes each chunk that they touch once. Voxels may lie
    /// outside the file's bounds. Throws, and changes nothing, if one lies beyond the limits, or
    /// if the object is not of voxels, as after a World::rebuild.
    virtual void set(ObjectId object, std::span<const VoxelChange> changes) = 0;
    void set(ObjectId object, const Voxel& voxel, std::optional<MaterialId> material)
    {
        const VoxelChange change{voxel, material};
        set(object, {&change, 1});
    }

    /// What is in a cell, with pending edits; perhaps object_material.
    [[nodiscard]] virtual std::optional<MaterialId> at(ObjectId object,
                                                       const Voxel& voxel) const = 0;

protected:
    ~Voxels() = default;
};

} // namespace atrium
