#pragma once

#include <array>
#include <optional>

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
          air(snapshot.query<AirRoutes>()), terrain(snapshot.query<TerrainPath>()),
          snapshot_(snapshot)
    {
    }

    void pin(const Snapshot& snapshot)
    {
        for (QueryHandle* handle : std::array<QueryHandle*, 4>{&rays, &occlusion, &air, &terrain}) {
            handle->pin(snapshot);
        }
        if (air_at_sources_) {
            air_at_sources_->pin(snapshot);
        }
        snapshot_ = snapshot;
    }

    /// A second handle, for searches that start at far sources. A handle holds one search, so on
    /// `air` they would discard the search from the listener.
    [[nodiscard]] AirRoutes& air_at_sources()
    {
        return air_at_sources_ ? *air_at_sources_
                               : air_at_sources_.emplace(snapshot_.query<AirRoutes>());
    }

    RayShooting rays;
    OcclusionRay occlusion;
    AirRoutes air;
    TerrainPath terrain;

private:
    Snapshot snapshot_;
    std::optional<AirRoutes> air_at_sources_;
};

} // namespace atrium::sound::acoustics
