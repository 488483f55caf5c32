#include "reverb_tracer.hpp"

#include <algorithm>
#include <cmath>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/bounds.hpp>

#include "sphere_sampling.hpp"

// Measures the reverb at a point, by stochastic ray tracing with resampling, as in a particle
// filter.
//
// 1. Particles leave the point in all directions at once. All bands share them.
// 2. They advance together, in intervals of half a mean free path. At each hit a particle loses
//    what the material absorbs, and is mirrored or scattered. One that escapes loses everything.
// 3. Each bounce that can see the listener sends energy back by Lambert's law, which is known as
//    diffuse rain. The sum gives the wet level and the pan.
// 4. After each interval, the energy that is on its way to such bounces is a point on the decay
//    curve. A particle is weighted by what its next bounce returns, so one that is bound for far,
//    flat ground or is in another room counts for next to nothing. The weight has a ceiling, which
//    nearly every surface of a room reaches. There the curve is the room's total energy, and does
//    not depend on the few particles that happen to pass the ear.
// 5. When a few particles hold most of the energy, weak ones are replaced with copies of strong
//    ones. The total is kept on average, and the tail is far less noisy.
//
// The random numbers restart with each trace, and the steps have a fixed size. So the same place in
// the same world gives the same answer, however the steps are spread over time.

namespace atrium::sound::acoustics {
namespace {

/// Metres. A bounce has full weight if it returns as much as one that faces the listener from this
/// far. With less, the far end of a corridor would count for too little.
constexpr float full_weight_distance = 40;
/// Each bounce out of the listener's sight multiplies a particle's weight by this. It is not 0,
/// because a particle behind a pillar is still in the room.
constexpr float unseen_fade = 0.5F;
/// No weight is less than this, -120 dB, which keeps every ratio of weights finite.
constexpr float least_weight = 1e-12F;

/// A particle that bounces this often within one interval is trapped in a crack, and is dropped.
constexpr int max_bounces_per_interval = 24;
/// Resampling starts when the effective sample size falls below this share of the particles.
constexpr float least_effective_share = 0.7F;
/// Ending an interval takes about as long for this many particles as casting one ray does.
constexpr std::size_t particles_per_ray = 8;

float left_by_air(std::size_t band, float metres)
{
    return energy_from_db(-air_db_per_metre[band] * metres);
}

} // namespace

Reverb ReverbTracer::trace(RayShooting& rays, Request request)
{
    start(std::move(request));
    while (!finished_) {
        step(rays);
    }
    return result();
}

void ReverbTracer::start(Request request)
{
    const Effort effort = request.effort;
    listener_ = request.listener;
    doorways_ = std::move(request.doorways);
    log_ = request.log;
    if (log_ != nullptr) {
        log_->clear();
    }
    random_.seed();
    work_ = 0;
    most_work_ = effort.particles * effort.work_per_particle;
    finished_ = false;
    flown_ = 0;
    std::ranges::for_each(curves_, &DecayCurve::clear);
    returned_ = {};
    history_.clear();
    flights_ = 0;
    flight_metres_ = 0;

    particles_.clear();
    due_.clear();
    for (std::size_t i = 0; i < effort.particles; ++i) {
        particles_.push_back(
            {.direction = fibonacci_direction(i, effort.particles),
             .point = listener_.position,
             .energy = Spectrum::Constant(1 / static_cast<float>(effort.particles))});
        due_.push_back(i);
    }
}

std::size_t ReverbTracer::step(RayShooting& rays)
{
    ATRIUM_ASSERT(!finished_);
    const std::size_t before = work_;
    if (due_.empty()) {
        work_ += 1 + particles_.size() / particles_per_ray;
        end_interval();
        return work_ - before;
    }
    const std::size_t left = due_.size() - std::min(due_.size(), batch_size);
    batch_.assign(due_.begin() + static_cast<std::ptrdiff_t>(left), due_.end());
    due_.resize(left);
    work_ += fly(rays);
    work_ += look_back(rays);
    for (const std::size_t index : batch_) {
        if (particles_[index].arrival <= flown_) {
            due_.push_back(index);
        }
    }
    return work_ - before;
}

std::size_t ReverbTracer::fly(RayShooting& rays)
{
    rays_.clear();
    for (const std::size_t index : batch_) {
        Particle& particle = particles_[index];
        if (particle.flights > 0) {
            bounce(particle);
        }
        rays_.push_back({.origin = particle.point,
                         .direction = particle.direction,
                         .ignore = listener_.object});
    }
    hits_.resize(rays_.size());
    rays.closest(rays_, hits_);

    const Frame& frame = rays.frame();
    for (std::size_t i = 0; i < hits_.size(); ++i) {
        const Hit& hit = hits_[i];
        Particle& particle = particles_[batch_[i]];
        if (log_ != nullptr) {
            const float left = particle.energy[mid_band] * static_cast<float>(particles_.size());
            log_->push_back({.from = particle.point,
                             .to = hit ? hit.point : particle.point + particle.direction,
                             .escapes = !hit,
                             .bounces = particle.flights,
                             .loss_db = std::clamp(-db_from_energy(left), 0.0F, silence_db)});
        }
        if (hit && ++particle.flights - particle.recorded_flights <= max_bounces_per_interval) {
            land(particle, hit, frame.resource<Material>(hit.material));
        } else {
            particle.energy.setZero();
            particle.arrival = infinity;
        }
    }
    return hits_.size();
}

void ReverbTracer::bounce(Particle& particle)
{
    // The first bounce is left out: it would be loud beside any wall, and over bare ground.
    if (particle.flights > 1 && particle.return_share > 0) {
        const Vec3 away = particle.point - listener_.position;
        const float distance = away.norm();
        const float energy = particle.energy[mid_band] * particle.return_share *
                             left_by_air(mid_band, particle.arrival + distance);
        returned_.energy += energy;
        returned_.early += particle.flights == 2 ? energy : 0;
        returned_.toward += energy / distance * away;
    }

    if (uniform() < particle.scattering) {
        const float height = uniform();
        // A normal plus a random unit vector has a cosine distribution. The slightly longer normal
        // keeps the sum from being zero.
        particle.direction = (1.001F * particle.normal + on_sphere(height, uniform())).normalized();
    } else {
        particle.direction -= 2 * particle.direction.dot(particle.normal) * particle.normal;
    }
}

void ReverbTracer::land(Particle& particle, const Hit& hit, const Material& material)
{
    const float gap = toolkit::clearance(hit.point);
    const float metres = std::max(hit.distance, gap);
    particle.normal = hit.normal.dot(particle.direction) > 0 ? Vec3(-hit.normal) : hit.normal;
    // Stepping back along the ray too keeps the particle out of the other wall at a corner.
    particle.point =
        hit.point + gap / 2 * particle.normal - std::min(gap, hit.distance) * particle.direction;
    particle.scattering = material.scattering;
    particle.arrival += metres;
    particle.energy *= 1 - to_spectrum(material.absorption);

    const Vec3 way_back = listener_.position - particle.point;
    const float distance = std::max(way_back.norm(), gap);
    const float cosine = way_back.dot(particle.normal) / distance;
    const float nearness = full_weight_distance / distance;
    particle.weight = std::clamp(std::abs(cosine) * nearness * nearness, least_weight, 1.0F);
    flights_ += particle.weight;
    flight_metres_ += particle.weight * metres;
    // Lambert's law. The distance has a floor, so that one bounce right at the ear does not
    // outweigh all the others.
    const float softened = std::max(distance, mean_free_path() / 16);
    particle.return_share = 4 * std::max(cosine, 0.0F) / (softened * softened);
}

std::size_t ReverbTracer::look_back(RayShooting& rays)
{
    std::erase_if(batch_, [&](std::size_t index) { return particles_[index].arrival == infinity; });
    // A first flight ends in sight.
    const auto needs_ray = [](const Particle& particle) {
        return particle.return_share > 0 && particle.flights > 1;
    };
    rays_.clear();
    for (const std::size_t index : batch_) {
        if (const Particle& particle = particles_[index]; needs_ray(particle)) {
            const Vec3 way_back = listener_.position - particle.point;
            rays_.push_back({.origin = particle.point,
                             .direction = way_back,
                             .max_distance = way_back.norm(),
                             .ignore = listener_.object});
        }
    }
    std::array<bool, batch_size> blocked{};
    rays.any(rays_, std::span(blocked).first(rays_.size()));

    std::size_t ray = 0;
    for (const std::size_t index : batch_) {
        Particle& particle = particles_[index];
        const bool in_sight = needs_ray(particle) ? !blocked[ray++] : particle.return_share > 0;
        if (in_sight && is_beyond_a_doorway(particle.point)) {
            particle.sight = 0;
            particle.return_share = 0;
        } else if (in_sight) {
            particle.sight = 1;
        } else {
            particle.sight *= unseen_fade;
            particle.return_share = 0;
        }
        particle.sight = std::max(particle.sight, least_weight);
        particle.weight = std::max(particle.weight * particle.sight, least_weight);
    }
    return rays_.size();
}

bool ReverbTracer::is_beyond_a_doorway(const Vec3& point) const
{
    const Vec3 way = point - listener_.position;
    return std::ranges::any_of(doorways_, [&](const Doorway& doorway) {
        const Vec3 to_center = doorway.center - listener_.position;
        const float ahead = doorway.normal.dot(to_center);
        const float pace = doorway.normal.dot(way);
        // The wall round the opening lies in its plane, and is not beyond it.
        constexpr float margin = 0.3F;
        return ahead >= 0 && pace > ahead + margin &&
               (way * (ahead / pace) - to_center).norm() < doorway.radius;
    });
}

void ReverbTracer::end_interval()
{
    if (history_.empty()) {
        first_distance_ = distance_to_near_surfaces();
    }
    record();
    finished_ = work_ >= most_work_ || std::ranges::all_of(curves_, &DecayCurve::complete);
    if (finished_) {
        return;
    }
    resample_if_uneven();
    flown_ += mean_free_path() / 2;
    for (std::size_t i = 0; i < particles_.size(); ++i) {
        if (particles_[i].arrival <= flown_) {
            due_.push_back(i);
        }
    }
}

/// Returns the lower quartile of the first hits' distances, so that the floor alone does not set
/// the delay of the first reflections.
float ReverbTracer::distance_to_near_surfaces()
{
    values_.clear();
    for (const Particle& particle : particles_) {
        values_.push_back(particle.arrival);
    }
    const auto hits =
        std::ranges::count_if(values_, [](float metres) { return metres < infinity; });
    const auto quartile = values_.begin() + hits / 4;
    std::ranges::nth_element(values_, quartile);
    return *quartile;
}

void ReverbTracer::record()
{
    // Under the old weights, only absorption and escape can have changed the sum. That ratio has
    // none of the noise of particles that pass in and out of sight, so it suits extrapolation.
    Spectrum total = Spectrum::Zero();
    Spectrum under_old_weights = Spectrum::Zero();
    for (Particle& particle : particles_) {
        total += particle.energy * particle.weight;
        under_old_weights += particle.energy * particle.recorded_weight;
        particle.recorded_weight = particle.weight;
        particle.recorded_flights = particle.flights;
    }
    const Spectrum kept = under_old_weights / recorded_.max(1e-30F);
    recorded_ = total;

    const float seconds = flown_ / speed_of_sound;
    const float interval_metres = (seconds - returned_.seconds) * speed_of_sound;
    for (std::size_t band = 0; band < curves_.size(); ++band) {
        curves_[band].add(seconds, total[band] * left_by_air(band, flown_),
                          kept[band] * left_by_air(band, interval_metres));
    }
    returned_.seconds = seconds;
    history_.push_back(returned_);
}

/// Replaces weak particles with copies of strong ones, so that a few do not carry the whole tail.
void ReverbTracer::resample_if_uneven()
{
    // A particle's worth is its share of each band whose curve is still being measured. One of
    // little weight may yet come back, so the weight counts only by its root.
    Spectrum per_energy = recorded_.max(1e-30F).inverse();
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
        const float worth = (particle.energy * per_energy).sum() * std::sqrt(particle.weight);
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
    recorded_.setZero();
    for (std::size_t i = 0; survivors_.size() < particles_.size(); tooth += spacing) {
        while (i < last_alive && tooth >= values_[i]) {
            tooth -= values_[i++];
        }
        Particle& copy = survivors_.emplace_back(particles_[i]);
        copy.energy *= spacing / values_[i];
        recorded_ += copy.energy * copy.weight;
    }
    particles_.swap(survivors_);
}

Reverb ReverbTracer::result() const
{
    ATRIUM_ASSERT(finished_);
    const float decay_s = curves_[mid_band].decay_s();
    if (decay_s == 0) {
        return {};
    }
    // What returns after this reverb has died away is the slower tail of some other space.
    const auto end = std::ranges::upper_bound(history_, decay_s, {}, &Returned::seconds);
    const Returned& last = *std::max(end - 1, history_.begin() + 1);
    // What is still to come continues the second half of what came, at the rate of the decay.
    const Returned& middle = history_[static_cast<std::size_t>(&last - history_.data()) / 2];
    const float fall = energy_from_db(-60 * (last.seconds - middle.seconds) / decay_s);
    const float wet =
        last.energy + (last.energy - middle.energy) * fall / std::max(1 - fall, 1e-6F);
    const float wet_db = db_from_energy(wet);
    if (wet_db <= -silence_db) {
        return {};
    }
    const float reflections_delay = 2 * first_distance_ / speed_of_sound;
    return {.decay_s = {curves_[low_band].decay_s(), decay_s, curves_[high_band].decay_s()},
            .reflections_delay_s = reflections_delay,
            .late_delay_s = reflections_delay + mean_free_path() / speed_of_sound,
            .wet_db = wet_db,
            .reflections_share = last.early / wet,
            .pan = last.toward / last.energy,
            .mean_free_path = mean_free_path()};
}

float ReverbTracer::mean_free_path() const
{
    return static_cast<float>(flight_metres_ / flights_);
}

/// Returns a number from 0 to below 1. The standard distributions differ between libraries, so they
/// would not repeat.
float ReverbTracer::uniform()
{
    return static_cast<float>(random_() >> 8U) * 0x1p-24F;
}

} // namespace atrium::sound::acoustics
