#pragma once

#include <vector>

#include <atrium/sound_fields.hpp>
#include <atrium/terrain_path.hpp>
#include <sound/terrain_tracker.hpp>

namespace atrium::ambience {

[[nodiscard]] inline MapPoint from_above(const Vec3& point)
{
    return {point.x(), point.z()};
}

/// What fields lie on: the terrain of one snapshot, and y = 0 beyond it.
class Ground {
public:
    explicit Ground(const Snapshot& snapshot) : paths_(snapshot.query<TerrainPath>()) {}

    /// Call it before any use. Returns whether the terrain may have changed.
    bool pin(const Snapshot& snapshot);

    [[nodiscard]] bool is_flat() const { return watch_.count() == 0; }
    [[nodiscard]] std::size_t object_count() const { return watch_.count(); }

    [[nodiscard]] float height(const MapPoint& place)
    {
        return is_flat() ? 0 : paths_.height(place.x(), place.y()).value_or(0);
    }
    /// For places that are asked for again and again, unless it is flat.
    [[nodiscard]] float remembered_height(const MapPoint& place);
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
    sound::TerrainWatch watch_;
    /// By a hash of x and z.
    std::vector<Vec3> known_;
};

} // namespace atrium::ambience
