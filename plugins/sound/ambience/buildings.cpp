#include "buildings.hpp"

#include <algorithm>
#include <numbers>

#include <atrium/toolkit/bounds.hpp>

namespace atrium::sound::ambience {
namespace {

bool is_on_terrain(RayShooting& rays, const Hit& hit)
{
    return rays.frame().find(hit.object)->role == Role::terrain;
}

/// Whether architecture is overhead. Unlike is_covered, it does not count props such as trees.
bool is_roofed(RayShooting& rays, const Vec3& point)
{
    return std::ranges::any_of(rays.all({point, Vec3::UnitY()}), [&](const Hit& hit) {
        return rays.frame().find(hit.object)->role == Role::architecture;
    });
}

/// Whether a ray toward a sound is stopped by anything other than open ground.
bool is_hidden(RayShooting& rays, const Ray& ray, bool from_indoors)
{
    const auto hit = rays.closest(ray);
    if (!hit || !is_on_terrain(rays, *hit)) {
        return hit.has_value();
    }
    // In a hut that is dug into a slope, the ray meets the ground before it meets the wall.
    return !from_indoors &&
           is_roofed(rays, hit->point + 2 * toolkit::clearance(hit->point) * Vec3::UnitY());
}

} // namespace

bool is_covered(RayShooting& rays, const Vec3& point)
{
    const auto hit = rays.closest(point, Vec3::UnitY());
    return hit && !is_on_terrain(rays, *hit);
}

bool is_shut_off(RayShooting& rays, const Vec3& inside, const Vec3& other)
{
    const Vec3 way = other - inside;
    if (way.norm() < toolkit::clearance(inside) || !is_roofed(rays, inside)) {
        return false;
    }
    const auto hit = rays.closest({.origin = inside, .direction = way, .max_distance = way.norm()});
    return (hit && !is_on_terrain(rays, *hit)) || !is_roofed(rays, other);
}

bool is_mostly_covered(RayShooting& rays, const FieldResource& field,
                       FunctionRef<Vec3(const MapPoint&)> lift)
{
    // The samples are spread evenly over the field's strength, and an odd number cannot tie.
    constexpr int count = 15;
    const double stride = field.paint.total() / count;
    double to_next = stride / 2;
    int covered = 0;
    field.paint.descend([&](const PixelSquare& square, const Moments& moments) {
        if (to_next < moments.sum && square.side > 1) {
            return true;
        }
        const MapPoint place =
            field.settings.area.min() + square.area().center().cwiseProduct(field.pixel_size());
        for (to_next -= moments.sum; to_next < 0; to_next += stride) {
            covered += is_covered(rays, lift(place)) ? 1 : 0;
        }
        return false;
    });
    return covered > count / 2;
}

float share_in_sight(RayShooting& rays, const Endpoint& listener, const Emitter& emitter,
                     bool is_kept_indoors)
{
    // The rays fan out across the emitter's spread, so that a post does not hide a whole sector.
    constexpr int count = 12;
    const Vec3 way = emitter.anchor - listener.position;
    const bool from_indoors = is_covered(rays, emitter.anchor);
    int seen = 0;
    for (int i = 0; i < count; ++i) {
        const float turn = ((static_cast<float>(i) + 0.5F) / count - 0.5F) * emitter.spread *
                           std::numbers::pi_v<float> / 180;
        Ray ray{.origin = listener.position,
                .direction = Eigen::AngleAxisf(turn, Vec3::UnitY()) * way,
                .max_distance = way.norm(),
                .ignore = listener.object};
        // A ray that is turned aside may end on the other side of a wall from the anchor.
        const bool ends_indoors = is_covered(rays, ray.origin + ray.direction);
        if (ends_indoors && !from_indoors) {
            ray.max_distance = infinity;
        }
        if (ends_indoors || !from_indoors) {
            seen += (is_kept_indoors ? rays.any(ray) : is_hidden(rays, ray, from_indoors)) ? 0 : 1;
        }
    }
    return static_cast<float>(seen) / count;
}

} // namespace atrium::sound::ambience
