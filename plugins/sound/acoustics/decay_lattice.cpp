#include "decay_lattice.hpp"

#include <algorithm>
#include <array>
#include <utility>

// Gives a decay time that changes smoothly with position, from traces that do not.
//
// Rays that start a centimetre apart have nothing in common after a few bounces, so each trace has
// an error of its own, and only hundreds of times the rays would make that inaudible outdoors. So
// decay times are traced only at probes, which are the points of a lattice that is fixed in the
// world. Each cube of it is cut into six tetrahedra round its diagonal, and a place gets the
// geometric mean of its tetrahedron's four corners, weighted by its barycentric coordinates. Probes
// that it cannot see are left out, since they are in a wall or beyond one.
//
// The cache only saves time. An answer does not depend on earlier questions.

namespace atrium::sound::acoustics {
namespace {

/// Metres between probes. Even a cupboard or a doorway has one, and a step of 5 cm covers only a
/// twentieth of the difference between two.
constexpr float probe_spacing = 1;
/// Enough for the places that a walk or a series of questions comes back to.
constexpr std::size_t max_cached_probes = 64;

} // namespace

std::optional<Bands> DecayLattice::decay_at(RayShooting& rays, const Endpoint& place)
{
    // Walls and floors tend to lie at round coordinates, so the probes do not.
    const Vec3 origin(0.37F, 0.57F, 0.43F);
    const Vec3 scaled = (place.position - origin) / probe_spacing;
    Vec3 corner = scaled.array().floor();
    const Vec3 within = scaled - corner;
    std::array axes{0, 1, 2};
    std::ranges::sort(axes, {}, [&](int axis) { return std::pair(-within[axis], axis); });

    // The corners are reached by a step along each axis in turn.
    Spectrum log_sum = Spectrum::Zero();
    Spectrum weights = Spectrum::Zero();
    for (std::size_t i = 0; i <= axes.size(); ++i) {
        const float weight =
            (i > 0 ? within[axes[i - 1]] : 1) - (i < axes.size() ? within[axes[i]] : 0);
        if (i > 0) {
            corner[axes[i - 1]] += 1;
        }
        const Vec3 probe = origin + probe_spacing * corner;
        const Vec3 way = probe - place.position;
        if (weight == 0 || rays.any({.origin = place.position,
                                     .direction = way,
                                     .max_distance = way.norm(),
                                     .ignore = place.object})) {
            continue;
        }
        const Spectrum decay_s = to_spectrum(decay_of_probe(rays, {probe, place.object}));
        log_sum += (decay_s > 0).select(weight * decay_s.log(), 0);
        weights += weight * (decay_s > 0).cast<float>();
    }
    if (weights[mid_band] == 0) {
        return std::nullopt;
    }
    return to_bands((weights > 0).select((log_sum / weights).exp(), 0));
}

Bands DecayLattice::decay_of_probe(RayShooting& rays, const Endpoint& place)
{
    if (std::exchange(frame_, rays.frame().number()) != rays.frame().number()) {
        probes_.clear();
    }
    if (const auto known = std::ranges::find(probes_, place, &Probe::place);
        known != probes_.end()) {
        return known->decay_s;
    }
    if (probes_.size() == max_cached_probes) {
        probes_.erase(probes_.begin());
    }
    probes_.push_back({place, tracer_.trace(rays, {place, {particles_}}).decay_s});
    return probes_.back().decay_s;
}

} // namespace atrium::sound::acoustics
