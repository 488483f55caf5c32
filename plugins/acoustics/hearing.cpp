#include "hearing.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace atrium::acoustics {
namespace {

constexpr std::size_t middle_band = 1;
/// Routes within this many metres of the best, or three times its detour, share in the direction.
constexpr float widest_blend = 3;
/// A route that arrives within this angle of a better one counts for less.
constexpr float distinct_angle = 10 * std::numbers::pi_v<float> / 180;

/// The detour that halves the energy.
float half_energy_detour(std::size_t band)
{
    constexpr float metres_per_second = 343;
    return metres_per_second / band_hertz[band] / 40;
}

/// ISO 9613-2's barrier term over the whole detour, but with no step at the shadow's edge.
float bent_energy(const Route& route, float distance, std::size_t band)
{
    const float detour = std::max(0.0F, route.length - distance);
    const float spreading = detour > 0 ? distance / route.length : 1;
    return spreading * spreading / (1 + detour / half_energy_detour(band));
}

float to_loss_db(float energy)
{
    return energy < 1 ? std::min(silence_db, -10 * std::log10(energy)) : 0;
}

Vec3 direction_of(const Vec3& way)
{
    return way.norm() > 1e-12F ? Vec3(way.normalized()) : Vec3(-Vec3::UnitZ());
}

Vec3 first_leg(const Route& route)
{
    return direction_of((route.bends.empty() ? route.source : route.bends.front().point) -
                        route.listener);
}

/// A blend of first legs, in which no route has any weight as it comes or goes.
Vec3 blended_direction(std::span<const Route> routes, float distance)
{
    // A gap counts as the detour that would cost as much.
    std::vector<std::pair<float, Vec3>> arrivals;
    for (const Route& route : routes) {
        const float half = half_energy_detour(middle_band);
        arrivals.emplace_back((std::max(0.0F, route.length - distance) + half) / route.openness -
                                  half,
                              first_leg(route));
    }
    std::ranges::stable_sort(arrivals, {}, &std::pair<float, Vec3>::first);
    const float window = std::min(widest_blend, 3 * arrivals.front().first);
    Vec3 sum = arrivals.front().second;
    for (std::size_t i = 1;
         i < arrivals.size() && arrivals[i].first - arrivals.front().first < window; ++i) {
        const auto& [detour, direction] = arrivals[i];
        float weight = std::pow(1 - (detour - arrivals.front().first) / window, 2.0F);
        for (std::size_t better = 0; better < i; ++better) {
            weight *= std::min(1.0F, (direction - arrivals[better].second).norm() / distinct_angle);
        }
        sum += weight * direction;
    }
    return sum.norm() > 1e-3F ? Vec3(sum.normalized()) : arrivals.front().second;
}

void add_path(Trail& trail, PathKind kind, const Route& route, const Bands& energy)
{
    SoundPath& path = trail.paths.emplace_back(SoundPath{kind, route.length, first_leg(route)});
    std::ranges::transform(energy, path.loss_db.begin(), to_loss_db);
}

} // namespace

bool Hearing::update(Trail& trail, Endpoint source, Endpoint listener, RouteEffort effort)
{
    walls_.find(geometry_.occlusion, source, listener);
    // Looking for air costs several lines, and an end that the other can see needs none.
    if (!walls_.empty()) {
        const std::pair before(source.position, listener.position);
        source.position = geometry_.air.nearest_air(source);
        listener = listener_in_air(listener);
        if (before != std::pair(source.position, listener.position)) {
            walls_.find(geometry_.occlusion, source, listener);
        }
    }
    bool knows =
        geometry_.air.update_routes(listener, source, Passage::air, effort, trail.through_air);
    const float distance = (source.position - listener.position).norm();
    if (walls_.empty()) {
        trail.through_light.clear();
        if (trail.through_air.empty()) {
            trail.through_air.push_back(
                {.listener = listener.position, .source = source.position, .length = distance});
        }
    } else {
        knows = geometry_.air.update_routes(listener, source, Passage::light_matter, effort,
                                            trail.through_light) &&
                knows;
    }

    trail.paths.clear();
    const Arrival air = hear_through_air(trail, distance);
    const Arrival matter = hear_through_matter(trail, source, listener);
    for (std::size_t band = 0; band < air.energy.size(); ++band) {
        trail.loss_db[band] =
            to_loss_db(air.energy[band] + (1 - air.energy[band]) * matter.energy[band]);
    }
    const Vec3 pull = air.pull + (1 - air.energy[middle_band]) * matter.pull;
    const float strongest = pull.cwiseAbs().maxCoeff();
    trail.direction = direction_of(strongest > 1e-30F ? Vec3(pull / strongest)
                                                      : Vec3(source.position - listener.position));
    return knows;
}

Endpoint Hearing::listener_in_air(const Endpoint& listener)
{
    if (!known_listener_ || known_listener_->first != listener) {
        known_listener_.emplace(listener, geometry_.air.nearest_air(listener));
    }
    return {known_listener_->second, listener.object};
}

// Lesser routes come and go, so the loudest counts and not their sum.
Hearing::Arrival Hearing::hear_through_air(Trail& trail, float distance) const
{
    Arrival arrival;
    for (const Route& route : trail.through_air) {
        Bands energy{};
        for (std::size_t band = 0; band < energy.size(); ++band) {
            energy[band] =
                std::pow(bent_energy(route, distance, band) * route.openness, scales_.diffraction);
            arrival.energy[band] = std::max(arrival.energy[band], energy[band]);
        }
        add_path(trail, route.bends.empty() ? PathKind::direct : PathKind::diffracted, route,
                 energy);
    }
    if (!trail.through_air.empty()) {
        arrival.pull = blended_direction(trail.through_air, distance) * arrival.energy[middle_band];
    }
    return arrival;
}

Hearing::Arrival Hearing::hear_through_matter(Trail& trail, const Endpoint& source,
                                              const Endpoint& listener)
{
    Arrival arrival;
    const float distance = (source.position - listener.position).norm();
    const auto add = [&](const Route& route) {
        const Bands loss_db = walls_.loss_db(geometry_.occlusion.frame());
        Bands energy{};
        for (std::size_t band = 0; band < energy.size(); ++band) {
            // What bends round a wall does not also go through it, or clipped corners would leak.
            const float bent = trail.through_air.empty()
                                   ? 0
                                   : bent_energy(trail.through_air.front(), distance, band);
            energy[band] = std::pow(10.0F, -loss_db[band] * scales_.transmission / 10) *
                           (1 - bent) *
                           std::pow(bent_energy(route, distance, band), scales_.diffraction);
            arrival.energy[band] = std::max(arrival.energy[band], energy[band]);
        }
        add_path(trail, PathKind::transmitted, route, energy);
        arrival.pull += first_leg(route) * energy[middle_band];
    };
    if (!walls_.empty()) {
        add({.listener = listener.position, .source = source.position, .length = distance});
    }
    for (const Route& route : trail.through_light) {
        if (!route.bends.empty()) {
            walls_.find_along(geometry_, route, {source.object, listener.object});
            if (!walls_.empty()) {
                add(route);
            }
        }
    }
    if (const float strongest = arrival.pull.cwiseAbs().maxCoeff(); strongest > 1e-30F) {
        arrival.pull = (arrival.pull / strongest).normalized() * arrival.energy[middle_band];
    }
    return arrival;
}

} // namespace atrium::acoustics
