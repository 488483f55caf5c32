#include "echo.hpp"

#include <vector>

#include <sound/spectrum.hpp>

#include "sphere_sampling.hpp"

namespace atrium::acoustics {
namespace {

/// What comes back within 50 ms is not heard apart.
constexpr float nearest_echo = 0.025F * speed_of_sound;
constexpr float faintest_echo_db = 30;
/// Reflections are one echo if they come from within 60 degrees, and up to this much farther.
constexpr float echo_depth = 1.5F;

std::vector<Hit> look_around(RayShooting& rays, const Endpoint& listener, std::size_t count)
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
    return hit ? 1 - frame.resource<Material>(hit.material).absorption[sound::mid_band] : 0;
}

} // namespace

Echo find_echo(RayShooting& rays, const Endpoint& listener)
{
    // A game level's sky is often a face that gives nothing back.
    const auto is_sky = [&](const Hit& hit) { return reflected_by(rays.frame(), hit) < 0.02F; };
    if (std::ranges::count_if(look_around(rays, listener, 32), is_sky) < 4) {
        return {};
    }

    struct Reflection {
        Vec3 direction;
        float distance;
        float energy;
    };
    constexpr std::size_t ray_count = 1024;
    std::vector<Reflection> reflections;
    for (const Hit& hit : look_around(rays, listener, ray_count)) {
        if (hit && hit.distance >= nearest_echo) {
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
        Vec3 pull = Vec3::Zero();
        for (const Reflection& other : reflections) {
            if (other.distance >= first.distance && other.distance <= echo_depth * first.distance &&
                other.direction.dot(first.direction) > 0.5F) {
                energy += other.energy;
                pull += other.energy * other.direction;
            }
        }
        if (energy > loudest) {
            loudest = energy;
            const float mirrored = 1 / (4 * first.distance * first.distance);
            echo = {(pull / energy).normalized(), first.distance,
                    std::max(0.0F, 10 * std::log10(mirrored / energy))};
        }
    }
    return echo.loss_db < faintest_echo_db ? echo : Echo{};
}

} // namespace atrium::acoustics
