#include "reverb_tracer.hpp"

#include <algorithm>
#include <cmath>

#include <atrium/toolkit/bounds.hpp>

#include "sphere_sampling.hpp"

// Measures the reverb at a point, by stochastic ray tracing with resampling, as in a particle
// filter.
//
// 1. Particles leave the point in all directions at once. All bands share them.
// 2. They advance together, in steps of half a mean free path. At each hit a particle loses what
//    the material absorbs, and is mirrored or scattered. One that escapes loses everything.
// 3. After each step their total energy, less air absorption, is a point on the decay curve. The
//    decay time is fitted to that curve.
// 4. Each bounce that can see the listener sends energy back by Lambert's law, which is known as
//    diffuse rain. The sum gives the wet level and the pan.
// 5. When a few particles hold most of the energy, weak ones are replaced with copies of strong
//    ones. The total is kept on average, and the tail is far less noisy.
//
// The random numbers restart with each trace, so the same place in the same world gives the same
// answer.

namespace atrium::sound::acoustics {
namespace {

/// A trace ends after this many bounces a particle, on average, or this many steps. That bounds the
/// cost of a very live room, whose curve is then extrapolated.
constexpr std::size_t bounces_per_particle = 32;
constexpr std::size_t max_steps = 1024;
/// A particle that bounces this often within one step is trapped in a crack, and is dropped.
constexpr int max_bounces_per_step = 24;
/// Resampling starts when the effective sample size falls below this share of the particles.
constexpr float least_effective_share = 0.7F;

/// A particle that has bounced this often out of sight is in another space, and counts for this
/// share. Otherwise a dead room would ring as long as the hall beyond its door.
constexpr int bounces_to_leave = 4;
constexpr float share_elsewhere = 0.02F;

float left_by_air(std::size_t band, float metres)
{
    return energy_from_db(-air_db_per_metre[band] * metres);
}

} // namespace

ReverbTracer::ReverbTracer(std::size_t particle_count)
    : particles_(particle_count),
      // NOLINTNEXTLINE(modernize-avoid-c-arrays): vector<bool> has no span.
      blocked_(std::make_unique<bool[]>(particle_count))
{
}

Reverb ReverbTracer::trace(RayShooting& rays, const Endpoint& listener, std::vector<ReverbRay>* log)
{
    listener_ = listener;
    log_ = log;
    if (log != nullptr) {
        log->clear();
    }
    launch(rays);
    if (flights_ == 0) {
        return {};
    }
    const float first_distance = distance_to_near_surfaces();
    float flown = 0;
    record(flown);
    do {
        resample_if_uneven();
        flown += mean_free_path() / 2;
        advance_to(rays, flown);
        record(flown);
    } while (!finished());
    return summary(first_distance);
}

void ReverbTracer::launch(RayShooting& rays)
{
    random_.seed();
    std::ranges::for_each(curves_, &DecayCurve::clear);
    progress_.clear();
    gathered_ = {};
    flights_ = 0;
    flight_metres_ = 0;
    flying_.clear();

    const auto count = static_cast<float>(particles_.size());
    for (std::size_t i = 0; i < particles_.size(); ++i) {
        particles_[i] = {.direction = fibonacci_direction(i, particles_.size()),
                         .point = listener_.position,
                         .normal = Vec3::Zero(),
                         .material = nullptr,
                         .arrival = 0,
                         .energy = Spectrum::Constant(1 / count),
                         .bounces = 0};
        flying_.push_back(&particles_[i]);
    }
    fly(rays);
}

/// Returns the lower quartile of the first hits' distances, so that the floor alone does not set
/// the delay of the first reflections.
float ReverbTracer::distance_to_near_surfaces()
{
    values_.clear();
    for (const Particle& particle : particles_) {
        values_.push_back(particle.arrival);
    }
    const auto quartile = values_.begin() + static_cast<std::ptrdiff_t>(flights_ / 4);
    std::ranges::nth_element(values_, quartile);
    return *quartile;
}

void ReverbTracer::advance_to(RayShooting& rays, float flown)
{
    flying_.clear();
    for (Particle& particle : particles_) {
        flying_.push_back(&particle);
    }
    for (int round = 0;; ++round) {
        std::erase_if(flying_, [&](const Particle* particle) { return particle->arrival > flown; });
        if (flying_.empty() || round == max_bounces_per_step) {
            break;
        }
        for (Particle* particle : flying_) {
            bounce(*particle);
        }
        gather(rays);
        fly(rays);
    }
    for (Particle* lost : flying_) {
        lost->energy.setZero();
        lost->arrival = infinity;
    }
}

void ReverbTracer::bounce(Particle& particle)
{
    particle.energy *= 1 - to_spectrum(particle.material->absorption);
    ++particle.bounces;
    particle.unseen += particle.bounces > 1 ? 1 : 0;

    // The first bounce is left out: it would be loud beside any wall, and over bare ground.
    const Vec3 way_back = listener_.position - particle.point;
    if (const float height = way_back.dot(particle.normal); particle.bounces > 1 && height > 0) {
        const float distance = way_back.norm();
        // Lambert's law, relative to a source at 1 m. The distance has a floor, so that one bounce
        // right at the ear does not outweigh all the others.
        const float softened = std::max(distance, mean_free_path() / 16);
        const float share = 4 * (height / distance) / (softened * softened);
        const float air = left_by_air(mid_band, particle.arrival + distance);
        returns_.push_back(
            {particle.energy[mid_band] * share * air, particle.bounces == 2, &particle});
        return_rays_.push_back({.origin = particle.point,
                                .direction = way_back / distance,
                                .max_distance = distance,
                                .ignore = listener_.object});
    }

    if (uniform() < particle.material->scattering) {
        const float height = uniform();
        // A normal plus a random unit vector has a cosine distribution. The slightly longer normal
        // keeps the sum from being zero.
        particle.direction = (1.001F * particle.normal + on_sphere(height, uniform())).normalized();
    } else {
        particle.direction -= 2 * particle.direction.dot(particle.normal) * particle.normal;
    }
}

void ReverbTracer::fly(RayShooting& rays)
{
    flight_rays_.clear();
    for (const Particle* particle : flying_) {
        flight_rays_.push_back({.origin = particle->point,
                                .direction = particle->direction,
                                .ignore = listener_.object});
    }
    hits_.resize(flight_rays_.size());
    rays.closest(flight_rays_, hits_);
    if (log_ != nullptr) {
        log_flights();
    }

    const Frame& frame = rays.frame();
    for (std::size_t i = 0; i < hits_.size(); ++i) {
        const Hit& hit = hits_[i];
        Particle& particle = *flying_[i];
        if (!hit) {
            particle.energy.setZero();
            particle.arrival = infinity;
            continue;
        }
        const float gap = toolkit::clearance(hit.point);
        const float metres = std::max(hit.distance, gap);
        particle.normal = hit.normal.dot(particle.direction) > 0 ? Vec3(-hit.normal) : hit.normal;
        // Stepping back along the ray too keeps the particle out of the other wall at a corner.
        particle.point = hit.point + gap / 2 * particle.normal -
                         std::min(gap, hit.distance) * particle.direction;
        particle.material = &frame.resource<Material>(hit.material);
        particle.arrival += metres;
        flight_metres_ += metres;
        ++flights_;
    }
}

void ReverbTracer::log_flights() const
{
    for (std::size_t i = 0; i < hits_.size(); ++i) {
        const Particle& particle = *flying_[i];
        const float left = particle.energy[mid_band] * static_cast<float>(particles_.size());
        log_->push_back({.from = particle.point,
                         .to = hits_[i] ? hits_[i].point : particle.point + particle.direction,
                         .escapes = !hits_[i],
                         .bounces = particle.bounces,
                         .loss_db = std::clamp(-db_from_energy(left), 0.0F, silence_db)});
    }
}

void ReverbTracer::gather(RayShooting& rays)
{
    rays.any(return_rays_, {blocked_.get(), return_rays_.size()});
    for (std::size_t i = 0; i < returns_.size(); ++i) {
        if (!blocked_[i]) {
            returns_[i].from->unseen = 0;
            gathered_.energy += returns_[i].energy;
            gathered_.early += returns_[i].early ? returns_[i].energy : 0;
            gathered_.toward -= returns_[i].energy * return_rays_[i].direction;
        }
    }
    returns_.clear();
    return_rays_.clear();
}

void ReverbTracer::record(float flown)
{
    Spectrum total = Spectrum::Zero();
    for (const Particle& particle : particles_) {
        total += particle.energy * (particle.unseen < bounces_to_leave ? 1 : share_elsewhere);
    }
    const float seconds = flown / speed_of_sound;
    for (std::size_t band = 0; band < curves_.size(); ++band) {
        curves_[band].add(seconds, total[band] * left_by_air(band, flown));
    }
    progress_.push_back({seconds, gathered_.energy});
}

/// Replaces weak particles with copies of strong ones, so that a few do not carry the whole tail.
void ReverbTracer::resample_if_uneven()
{
    // A particle's worth is its share of each band whose curve is still being measured.
    Spectrum per_energy = total_energy().max(1e-30F).inverse();
    for (std::size_t band = 0; band < curves_.size(); ++band) {
        if (curves_[band].complete()) {
            per_energy[band] = 0;
        }
    }
    values_.clear();
    float sum = 0;
    float sum_of_squares = 0;
    std::size_t last_alive = 0;
    for (const Particle& particle : particles_) {
        const float worth = (particle.energy * per_energy).sum();
        last_alive = worth > 0 ? values_.size() : last_alive;
        values_.push_back(worth);
        sum += worth;
        sum_of_squares += worth * worth;
    }
    const auto count = static_cast<float>(particles_.size());
    if (sum * sum >= least_effective_share * count * sum_of_squares) {
        return;
    }

    // Systematic resampling: lay the worths end to end, and copy a particle once for each tooth of
    // an evenly spaced comb that lands on it.
    const float spacing = sum / count;
    float tooth = spacing * uniform();
    survivors_.clear();
    for (std::size_t i = 0; survivors_.size() < particles_.size(); tooth += spacing) {
        while (i < last_alive && tooth >= values_[i]) {
            tooth -= values_[i++];
        }
        survivors_.push_back(particles_[i]);
        survivors_.back().energy *= spacing / values_[i];
    }
    particles_.swap(survivors_);
}

bool ReverbTracer::finished() const
{
    return std::ranges::all_of(curves_, &DecayCurve::complete) ||
           flights_ >= bounces_per_particle * particles_.size() || progress_.size() > max_steps;
}

Reverb ReverbTracer::summary(float first_distance) const
{
    const Progress& middle = progress_[(progress_.size() - 1) / 2];
    const float still_to_come = (gathered_.energy - middle.gathered) *
                                curves_[mid_band].remainder_over_that_since(middle.seconds);
    const float wet = gathered_.energy + (curves_[mid_band].complete() ? 0 : still_to_come);
    const float wet_db = db_from_energy(wet);
    if (wet_db <= -silence_db) {
        return {};
    }
    const float reflections_delay = 2 * first_distance / speed_of_sound;
    return {.decay_s = {curves_[low_band].decay_s(), curves_[mid_band].decay_s(),
                        curves_[high_band].decay_s()},
            .reflections_delay_s = reflections_delay,
            .late_delay_s = reflections_delay + mean_free_path() / speed_of_sound,
            .wet_db = wet_db,
            .reflections_share = gathered_.early / wet,
            .pan = gathered_.toward / gathered_.energy,
            .mean_free_path = mean_free_path()};
}

Spectrum ReverbTracer::total_energy() const
{
    Spectrum total = Spectrum::Zero();
    for (const Particle& particle : particles_) {
        total += particle.energy;
    }
    return total;
}

float ReverbTracer::mean_free_path() const
{
    return static_cast<float>(flight_metres_ / static_cast<double>(flights_));
}

/// Returns a number from 0 to below 1. The standard distributions differ between libraries, so they
/// would not repeat.
float ReverbTracer::uniform()
{
    return static_cast<float>(random_() >> 8U) * 0x1p-24F;
}

} // namespace atrium::sound::acoustics
