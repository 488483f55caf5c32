#pragma once

#include <span>
#include <vector>

#include <atrium/acoustics.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/terrain_path.hpp>
#include <sound/air_routes.hpp>
#include <sound/diffraction.hpp>

#include "sphere_sampling.hpp"

namespace atrium::acoustics {

/// All that sound knows of geometry, as of one snapshot.
class Geometry {
public:
    explicit Geometry(const Snapshot& snapshot)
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

    /// For searches from far sources, which would undo the one from the listener.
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

/// The walls across one way, whose losses add.
class Walls {
public:
    /// Finds those between two ends. The answer is the same to the bit when they are swapped.
    void find(OcclusionRay& occlusion, const Endpoint& a, const Endpoint& b);
    /// Finds those on a route. One that it only clips counts at its full thickness.
    void find_along(Geometry& geometry, const Route& route, const std::array<ObjectId, 2>& ignored);

    [[nodiscard]] bool empty() const { return walls_.empty(); }
    /// Not capped at silence.
    [[nodiscard]] sound::Spectrum loss_db(const Frame& frame) const;

private:
    /// Touching or overlapping layers of one material.
    struct Wall {
        /// The materials of its two faces, the lower id first.
        std::array<MaterialId, 2> faces;
        float enter;
        float exit;
        float thickness;
    };

    void add(const Layer& layer, float touching);

    std::vector<Wall> walls_;
};

} // namespace atrium::acoustics
