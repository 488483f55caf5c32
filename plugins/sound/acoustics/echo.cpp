#include <algorithm>
#include <vector>

#include <sound/spectrum.hpp>

#include "reverb_tracer.hpp"
#include "sphere_sampling.hpp"

// Finds the one echo that a listener outdoors would notice, such as that of a cliff or a large
// wall.
//
// A few rays first check for open sky. Many more then look for far surfaces that face the listener.
// Hits of about the same direction and distance are heard as one echo, so each hit is tried as the
// front of such a cluster, and the loudest cluster wins.

namespace atrium::sound::acoustics {
namespace {

/// Metres, about 8.6. A reflection that returns within 50 ms is not heard as a separate sound.
constexpr float min_echo_distance = 0.025F * speed_of_sound;
/// An echo that is this much fainter than a perfect mirror's is not worth playing.
constexpr float max_echo_loss_db = 30;
/// Hits are one echo if they lie within 60 degrees of the nearest, and up to this many times as
/// far.
constexpr float echo_depth = 1.5F;
/// The listener is outdoors if an eighth of these rays reach the sky.
constexpr std::size_t sky_ray_count = 32;
constexpr std::ptrdiff_t min_sky_rays = 4;

std::vector<Hit> cast_in_all_directions(RayShooting& rays, const Endpoint& listener,
                                        std::size_t count)
{
    std::vector<Ray> shot;
    shot.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        shot.push_back({.origin = listener.position,
                        .direction = fibonacci_direction(i, count),
                        .ignore = listener.object});
    }
    std::vector<Hit> hits(count);
    rays.closest(shot, hits);
    return hits;
}

float reflected_by(const Frame& frame, const Hit& hit)
{
    return hit ? 1 - frame.resource<Material>(hit.material).absorption[mid_band] : 0;
}

} // namespace

Echo find_echo(RayShooting& rays, const Endpoint& listener)
{
    // A game level's sky is often a face that reflects nothing.
    const auto is_sky = [&](const Hit& hit) { return reflected_by(rays.frame(), hit) < 0.02F; };
    if (std::ranges::count_if(cast_in_all_directions(rays, listener, sky_ray_count), is_sky) <
        min_sky_rays) {
        return {};
    }

    struct Reflection {
        Vec3 direction;
        float distance;
        float energy;
    };
    // The rays are about 6 degrees apart. More would find smaller walls, at a higher cost.
    constexpr std::size_t ray_count = 1024;
    std::vector<Reflection> reflections;
    for (const Hit& hit : cast_in_all_directions(rays, listener, ray_count)) {
        if (hit && hit.distance >= min_echo_distance) {
            const Vec3 direction = (hit.point - listener.position) / hit.distance;
            // Lambert's law, scaled so that a whole wall gives what a mirror would. It serves for
            // rough rock too. Grazing hits are left out, or flat ground would echo.
            if (const float facing = std::abs(direction.dot(hit.normal)); facing > 0.5F) {
                reflections.push_back({direction, hit.distance,
                                       2.5F * facing * reflected_by(rays.frame(), hit) /
                                           (ray_count * hit.distance * hit.distance)});
            }
        }
    }

    Echo echo;
    float loudest = 0;
    for (const Reflection& first : reflections) {
        float energy = 0;
        Vec3 weighted_direction = Vec3::Zero();
        for (const Reflection& other : reflections) {
            if (other.distance >= first.distance && other.distance <= echo_depth * first.distance &&
                other.direction.dot(first.direction) > 0.5F) {
                energy += other.energy;
                weighted_direction += other.energy * other.direction;
            }
        }
        if (energy > loudest) {
            loudest = energy;
            const float mirrored = 1 / (4 * first.distance * first.distance);
            echo = {(weighted_direction / energy).normalized(), first.distance,
                    std::max(0.0F, db_from_energy(mirrored / energy))};
        }
    }
    return echo.loss_db < max_echo_loss_db ? echo : Echo{};
}

} // namespace atrium::sound::acoustics
