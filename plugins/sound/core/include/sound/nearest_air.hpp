#pragma once

#include <set>
#include <tuple>

#include <atrium/occlusion_ray.hpp>
#include <atrium/ray_shooting.hpp>
#include <sound/air_routes.hpp>

namespace atrium::air {

/// A point on the surface of matter counts as in it.
[[nodiscard]] bool in_matter(OcclusionRay& occlusion, const Vec3& point, ObjectId ignore);

/// See AirRoutes::nearest_air.
[[nodiscard]] Vec3 nearest_air(RayShooting& rays, OcclusionRay& occlusion, const Endpoint& end);

/// Ends that were found to be in the air. Most sources stand still, and are asked about often.
class AiryEnds {
public:
    [[nodiscard]] bool contains(const Endpoint& end) const { return ends_.contains(key_of(end)); }
    void add(const Endpoint& end);
    /// Forgets those that an object with these bounds may bury.
    void forget(const Box& bounds);
    void clear() { ends_.clear(); }

private:
    using Key = std::tuple<float, float, float, ObjectId>;

    [[nodiscard]] static Key key_of(const Endpoint& end)
    {
        return {end.position.x(), end.position.y(), end.position.z(), end.object};
    }

    std::set<Key> ends_;
};

} // namespace atrium::air
