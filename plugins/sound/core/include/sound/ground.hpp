#pragma once

#include <vector>

#include <atrium/sound_fields.hpp>
#include <atrium/terrain_path.hpp>
#include <sound/terrain_tracker.hpp>

namespace atrium::sound {

/// The x and z of a point.
[[nodiscard]] inline MapPoint to_map(const Vec3& point)
{
    return {point.x(), point.z()};
}

/// The surface that fields lie on: the terrain of one snapshot, and y = 0 where there is none.
class Ground {
public:
    explicit Ground(const Snapshot& snapshot) : paths_(snapshot.query<TerrainPath>()) {}

    /// Moves to a snapshot, and must be called before any other use. Returns whether the terrain
    /// may have changed.
    bool pin(const Snapshot& snapshot);

    [[nodiscard]] bool is_flat() const { return terrain_.count() == 0; }
    /// The number of terrain objects.
    [[nodiscard]] std::size_t object_count() const { return terrain_.count(); }

    [[nodiscard]] float height(const MapPoint& place)
    {
        return is_flat() ? 0 : paths_.height(place.x(), place.y()).value_or(0);
    }
    /// Like `height`, for places that are asked for again and again. The ground must not be flat.
    [[nodiscard]] float cached_height(const MapPoint& place);
    [[nodiscard]] Vec3 above(const MapPoint& place, float metres)
    {
        return {place.x(), height(place) + metres, place.y()};
    }
    [[nodiscard]] TerrainPath& paths() { return paths_; }
    [[nodiscard]] TerrainPath::Path taut(const Vec3& from, const Vec3& to)
    {
        return paths_.taut(from, to);
    }

private:
    TerrainPath paths_;
    TerrainTracker terrain_;
    /// A direct-mapped cache of points on the ground, indexed by a hash of x and z.
    std::vector<Vec3> height_cache_;
};

} // namespace atrium::sound
