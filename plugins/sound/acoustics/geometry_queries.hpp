#pragma once

#include <array>

#include <atrium/terrain_path.hpp>
#include <sound/air_routes.hpp>
#include <sound/sound_foliage.hpp>
#include <sound/sound_geometry.hpp>

namespace atrium::sound::acoustics {

/// The queries through which this plugin sees geometry, all pinned to one snapshot.
class GeometryQueries {
public:
    explicit GeometryQueries(const Snapshot& snapshot)
        : rays(snapshot.query<SoundRays>()), occlusion(snapshot.query<SoundOcclusion>()),
          air(snapshot.query<AirRoutes>()), terrain(snapshot.query<TerrainPath>()),
          foliage(snapshot.query<SoundFoliage>())
    {
    }

    void pin(const Snapshot& snapshot)
    {
        for (QueryHandle* handle :
             std::array<QueryHandle*, 5>{&rays, &occlusion, &air, &terrain, &foliage}) {
            handle->pin(snapshot);
        }
    }

    SoundRays rays;
    SoundOcclusion occlusion;
    AirRoutes air;
    TerrainPath terrain;
    SoundFoliage foliage;
};

} // namespace atrium::sound::acoustics
