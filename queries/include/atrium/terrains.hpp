#pragma once

/// @file
/// The service for height maps that can be edited.

#include <filesystem>
#include <string_view>

#include <atrium/object.hpp>
#include <atrium/raster.hpp>
#include <atrium/value.hpp>

namespace atrium {

/// Makes ground from height maps, and raises and lowers it. Get it from World::service, and use it
/// on the writer's thread.
///
/// In the object's own space, the sample at (column, row) stands at `x = column * spacing[0]` and
/// `z = row * spacing[1]`. Heights are metres along its y.
class Terrains {
public:
    /// The service's name, and the version of its interface.
    static constexpr std::string_view id = "Terrains/1";
    /// The plugin that World::service loads if nothing provides the service yet.
    static constexpr std::string_view plugin = "importers";

    /// The most samples that one height map may have.
    static constexpr std::size_t max_samples = std::size_t{4097} * 4097;

    /// Adds an object as World::add does, but with Role::terrain, and with the ground in a picture
    /// or a raw 16-bit file as its mesh. `options` takes `spacing`, `height_scale` and, for a raw
    /// file, `size`.
    virtual ObjectId add(ObjectSettings settings, const std::filesystem::path& file,
                         const Value& options = {}) = 0;
    /// Adds such an object from heights in memory, of which there must be at least 2 by 2.
    /// `spacing` is the metres between samples along x and along z.
    virtual ObjectId add(ObjectSettings settings, const Raster& heights,
                         const Eigen::Vector2f& spacing) = 0;

    /// Replaces a rectangle of heights, whose first is at this column and row, and meshes the
    /// chunks that it touches. Queries see it at the next build. Throws, and changes nothing, if it
    /// reaches beyond the map, or if the object is not a height map, as after a World::rebuild.
    virtual void set(ObjectId object, int column, int row, const Raster& heights) = 0;
    /// Returns one sample's height, with pending edits. Throws if it is beyond the map, or if the
    /// object is not a height map.
    [[nodiscard]] virtual float at(ObjectId object, int column, int row) const = 0;

protected:
    /// The plugin owns the service, so a caller never destroys it.
    ~Terrains() = default;
};

} // namespace atrium
