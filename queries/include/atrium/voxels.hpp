#pragma once

/// @file
/// The service for objects of voxels, which can be dug into and built onto.

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

#include <atrium/object.hpp>
#include <atrium/value.hpp>

namespace atrium {

/// A cell of an object's own grid, with Y up. In the mesh's space, it reaches from `voxel_size *
/// (x, y, z)` to `voxel_size * (x + 1, y + 1, z + 1)`.
using Voxel = Eigen::Vector3i;

/// One cell to fill or to clear.
struct VoxelChange {
    /// The cell, up to 500,000 from the origin along each axis.
    Voxel voxel;
    /// The material that is to fill the whole cell. If it is empty, the cell is cleared.
    std::optional<MaterialId> material;
};

/// Makes objects that can be dug into and built onto. Get it from World::service, and use it on the
/// writer's thread.
///
///     auto& voxels = world.service<Voxels>();
///     const ObjectId house = voxels.add({.name = "house"}, "house.schem");
///     voxels.set(house, {10, 26, 9}, world.material_id("glass"));
class Voxels {
public:
    /// The service's name, and the version of its interface.
    static constexpr std::string_view id = "Voxels/1";
    /// The plugin that World::service loads if nothing provides the service yet.
    static constexpr std::string_view plugin = "importers";

    /// Adds an object as World::add does, but with the voxels of a .vox or .schem file as its mesh.
    /// With no file, the object starts empty. `options` takes `voxel_size` and `surfaces`.
    virtual ObjectId add(ObjectSettings settings, const std::filesystem::path& file = {},
                         const Value& options = {}) = 0;

    /// Applies the changes in order, and meshes each chunk that they touch once. Queries see them
    /// at the next build. Voxels may lie outside the file's bounds. Throws, and changes nothing, if
    /// one lies beyond the limits, or if the object is not of voxels, as after a World::rebuild.
    virtual void set(ObjectId object, std::span<const VoxelChange> changes) = 0;
    /// Fills or clears one cell. For many cells, one call with all of them is much cheaper.
    void set(ObjectId object, const Voxel& voxel, std::optional<MaterialId> material)
    {
        const VoxelChange change{voxel, material};
        set(object, {&change, 1});
    }

    /// Returns a cell's material, with pending edits, or nothing if it is empty. The material may
    /// be object_material. Throws if the object is not of voxels.
    [[nodiscard]] virtual std::optional<MaterialId> at(ObjectId object,
                                                       const Voxel& voxel) const = 0;

protected:
    /// The plugin owns the service, so a caller never destroys it.
    ~Voxels() = default;
};

} // namespace atrium
