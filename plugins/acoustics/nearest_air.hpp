#pragma once

#include <algorithm>

#include <atrium/acoustics.hpp>
#include <atrium/occlusion_ray.hpp>
#include <atrium/ray_shooting.hpp>

namespace atrium::acoustics {

/// All that sound knows of geometry, as of one snapshot.
struct Geometry {
    RayShooting rays;
    OcclusionRay occlusion;
};

/// A distance too small to hear, and safely larger than rounding errors around `point`.
[[nodiscard]] inline float clearance(const Vec3& point)
{
    return std::max(1e-3F, 4e-7F * point.cwiseAbs().maxCoeff());
}

/// The end's own position if that is in the air, or if there is no air within a kilometre.
[[nodiscard]] Vec3 nearest_air(Geometry& geometry, const Endpoint& end);

} // namespace atrium::acoustics
