#pragma once

#include <atrium/air_path.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/ray_shooting.hpp>

namespace atrium::air {

/// A point on the surface of matter counts as in it.
[[nodiscard]] bool in_matter(OcclusionRay& occlusion, const Vec3& point, ObjectId ignore);

/// See AirPath::nearest_air.
[[nodiscard]] Vec3 nearest_air(RayShooting& rays, OcclusionRay& occlusion, const Endpoint& end);

} // namespace atrium::air
