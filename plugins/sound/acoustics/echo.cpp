#include "echo.hpp"

#include <algorithm>
#include <utility>

#include <atrium/detail/platform.hpp>
#include <sound/spectrum.hpp>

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
/// The rays of one step.
constexpr std::size_t echo_batch_size = 128;
/// Testing this many reflections against a cluster takes about as long as casting one ray.
constexpr std::size_t reflections_per_ray = 32;

float reflected_by(const Frame& frame, const Hit& hit)
{
    return hit ? 1 - frame.resource<Material>(hit.material).absorption[mid_band] : 0;
}

} // namespace

bool EchoFinder::Reflection::joins(const Reflection& first) const
{
    return distance >= first.distance && distance <= echo_depth * first.distance &&
           direction.dot(first.direction) > 0.5F;
}

void EchoFinder::start(const Endpoint& listener, std::size_t ray_count)
{
    listener_ = listener;
    ray_count_ = ray_count;
    sky_checked_ = false;
    cast_ = 0;
    tried_ = 0;
    reflections_.clear();
    loudest_ = {};
    loudest_energy_ = 0;
}

std::size_t EchoFinder::step(RayShooting& rays)
{
    if (!std::exchange(sky_checked_, true)) {
        cast(rays, 0, sky_ray_count, sky_ray_count);
        // A game level's sky is often a face that reflects nothing.
        const auto is_sky = [&](const Hit& hit) { return reflected_by(rays.frame(), hit) < 0.02F; };
        if (std::ranges::count_if(hits_, is_sky) < min_sky_rays) {
            ray_count_ = 0;
        }
        return hits_.size();
    }
    if (cast_ < ray_count_) {
        cast(rays, cast_, std::min(echo_batch_size, ray_count_ - cast_), ray_count_);
        cast_ += hits_.size();
        collect_reflections(rays.frame());
        return hits_.size();
    }
    try_cluster(reflections_[tried_++]);
    return 1 + reflections_.size() / reflections_per_ray;
}

Echo EchoFinder::result() const
{
    return loudest_.loss_db < max_echo_loss_db ? loudest_ : Echo{};
}

std::vector<Vec3> EchoFinder::points() const
{
    std::vector<Vec3> points;
    if (loudest_.loss_db >= max_echo_loss_db) {
        return points;
    }
    // They stand this share of the way back to the listener, to be clear of a rough surface.
    constexpr float clear_of_surface = 0.05F;
    const float spacing = loudest_energy_ / point_count;
    float until_next = spacing / 2;
    for (const Reflection& each : reflections_) {
        for (until_next -= each.joins(front_) ? each.energy : 0; until_next < 0;
             until_next += spacing) {
            points.emplace_back(listener_.position +
                                (1 - clear_of_surface) * each.distance * each.direction);
        }
    }
    ATRIUM_ASSERT(points.size() == point_count);
    return points;
}

void EchoFinder::cast(RayShooting& rays, std::size_t first, std::size_t count, std::size_t total)
{
    rays_.clear();
    for (std::size_t i = first; i < first + count; ++i) {
        rays_.push_back({.origin = listener_.position,
                         .direction = fibonacci_direction(i, total),
                         .ignore = listener_.object});
    }
    hits_.resize(count);
    rays.closest(rays_, hits_);
}

void EchoFinder::collect_reflections(const Frame& frame)
{
    for (const Hit& hit : hits_) {
        if (hit && hit.distance >= min_echo_distance) {
            const Vec3 direction = (hit.point - listener_.position) / hit.distance;
            // Lambert's law, scaled so that a whole wall gives what a mirror would. It serves for
            // rough rock too. Grazing hits are left out, or flat ground would echo.
            if (const float facing = std::abs(direction.dot(hit.normal)); facing > 0.5F) {
                const float spread = static_cast<float>(ray_count_) * hit.distance * hit.distance;
                reflections_.push_back(
                    {direction, hit.distance, 2.5F * facing * reflected_by(frame, hit) / spread});
            }
        }
    }
}

void EchoFinder::try_cluster(const Reflection& first)
{
    float energy = 0;
    Vec3 weighted_direction = Vec3::Zero();
    for (const Reflection& other : reflections_) {
        if (other.joins(first)) {
            energy += other.energy;
            weighted_direction += other.energy * other.direction;
        }
    }
    if (energy > loudest_energy_) {
        loudest_energy_ = energy;
        front_ = first;
        const float mirrored = 1 / (4 * first.distance * first.distance);
        loudest_ = {(weighted_direction / energy).normalized(), first.distance,
                    std::max(0.0F, db_from_energy(mirrored / energy))};
    }
}

} // namespace atrium::sound::acoustics
