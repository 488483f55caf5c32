#pragma once

#include <array>

#include <atrium/occlusion_ray.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/terrain_path.hpp>
#include <sound/air_routes.hpp>

namespace atrium::sound::acoustics {

/// The queries through which this plugin sees geometry, all pinned to one snapshot.
class GeometryQueries {
public:
    explicit GeometryQueries(const Snapshot& snapshot)
        : rays(snapshot.query<RayShooting>()), occlusion(snapshot.query<OcclusionRay>()),
          air(snapshot.query<AirRoutes>()), terrain(snapshot.query<TerrainPath>())
    {
    }

    void pin(const Snapshot& snapshot)
    {
        for (QueryHandle* handle : std::array<QueryHandle*, 4>{&rays, &occlusion, &air, &terrain}) {
            handle->pin(snapshot);
        }
    }

    RayShooting rays;
    OcclusionRay occlusion;
    AirRoutes air;
    TerrainPath terrain;
};

} // namespace atrium::sound::acoustics
