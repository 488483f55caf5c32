#pragma once

#include <filesystem>
#include <string_view>

#include <atrium/object.hpp>
#include <atrium/raster.hpp>
#include <atrium/value.hpp>

namespace atrium {

/// Ground from height maps, which can be raised and lowered. Get it from World::service. For the
/// writer's thread.
///
/// In the object's own space, sample (column, row) stands at x = column * spacing[0] and
/// z = row * spacing[1]. Heights are metres along its y.
class Terrains {
public:
    static constexpr std::string_view id = "Terrains/1";
    static constexpr std::string_view plugin = "importers";

    static constexpr std::size_t max_samples = std::size_t{4097} * 4097;

    // These two are World::add, with the ground in place of `settings.mesh`, and Role::terrain.

    /// `options` takes `spacing`, `height_scale` and, for a raw file, `size`.
    virtual ObjectId add(ObjectSettings settings, const std::filesystem::path& file,
                         const Value& options = {}) = 0;
    virtual ObjectId add(ObjectSettings settings, const Raster& heights,
                         const Eigen::Vector2f& spacing) = 0;

    /// Replaces the heights from this sample on, and meshes each chunk that they touch. Throws, and
    /// changes nothing, if they reach beyond the map, or if the object is not a height map, as
    /// after a World::rebuild.
    virtual void set(ObjectId object, int column, int row, const Raster& heights) = 0;
    /// With pending edits.
    [[nodiscard]] virtual float at(ObjectId object, int column, int row) const = 0;

protected:
    ~Terrains() = default;
};

} // namespace atrium
