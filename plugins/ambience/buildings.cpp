#include "buildings.hpp"

#include <numbers>

namespace atrium::ambience {
namespace {

bool meets_more_than_terrain(RayShooting& rays, const Ray& ray)
{
    const auto hit = rays.closest(ray);
    return hit && rays.frame().find(hit->object)->role != Role::terrain;
}

} // namespace

bool is_covered(RayShooting& rays, const Vec3& point)
{
    return meets_more_than_terrain(rays, {point, Vec3::UnitY()});
}

float share_in_sight(RayShooting& rays, const Endpoint& listener, const Emitter& emitter)
{
    constexpr int count = 12;
    const Vec3 way = emitter.anchor - listener.position;
    int seen = 0;
    for (int i = 0; i < count; ++i) {
        const float turn = ((static_cast<float>(i) + 0.5F) / count - 0.5F) * emitter.spread *
                           std::numbers::pi_v<float> / 180;
        const Ray ray{.origin = listener.position,
                      .direction = Eigen::AngleAxisf(turn, Vec3::UnitY()) * way,
                      .max_distance = way.norm(),
                      .ignore = listener.object};
        seen += meets_more_than_terrain(rays, ray) ? 0 : 1;
    }
    return static_cast<float>(seen) / count;
}

} // namespace atrium::ambience
