#pragma once

#include <optional>

#include <atrium/air_path.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/ray_shooting.hpp>
#include <atrium/terrain_path.hpp>

// Games often place a source or a listener slightly inside a wall or under the ground. These
// functions move such a point into the air, so that it is not silenced by accident.

namespace atrium::sound {

/// Whether a point is inside matter or on its surface. The object `ignore` does not count.
[[nodiscard]] bool in_matter(OcclusionRay& occlusion, const Vec3& point, ObjectId ignore);

/// Returns a point just outside the matter that holds `end`, in the direction that is shortest of
/// those tried. Returns the end's own position if no air is within a kilometre.
[[nodiscard]] Vec3 nearest_air(RayShooting& rays, OcclusionRay& occlusion, const Endpoint& end);

/// The other way out of a thin solid, such as a door, for an end that is inside it.
struct FarSide {
    /// A point in the air.
    Vec3 point;
    /// The share of the solid's loss in decibels that this way costs. It is 0 in the middle half of
    /// the solid, and rises to 1 at the near face, so that there is no step as the end enters.
    float loss_share;
};

/// Takes an end in matter, and the point in the nearest air. Returns the way out in the opposite
/// direction, unless the solid is over 0.15 m thick.
[[nodiscard]] std::optional<FarSide> far_side(OcclusionRay& occlusion, const Endpoint& end,
                                              const Vec3& nearest);

/// If a point is under terrain that is only a surface, as a height map is, returns the place on the
/// ground above it. A point in a cave or a cellar has a ceiling overhead, and is left alone.
[[nodiscard]] std::optional<Vec3> lift_onto_terrain(TerrainPath& terrain, RayShooting& rays,
                                                    const Vec3& point);

} // namespace atrium::sound
