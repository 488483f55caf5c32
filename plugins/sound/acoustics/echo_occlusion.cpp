#include "echo_occlusion.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include <sound/diffraction.hpp>
#include <sound/spectrum.hpp>

#include "echo.hpp"
#include "spare_capacity.hpp"

// An echo has a way of its own. A source behind a house may shine on the whole cliff, and one in
// plain sight may be screened from it.
//
// The listener sees the surface, or it would not have been found, so only the source's side needs
// testing. A few rays go from the source to points that are spread over the surface. The share that
// arrives is not obstructed at all. No path is searched for the rest: it loses as much as the
// direct sound, and at least what a barrier takes.

namespace atrium::sound::acoustics {
namespace {

/// Metres. The detour that is assumed for a barrier. It costs 21 dB at 1 kHz.
constexpr float assumed_detour = 1;
/// How many sources are tested again in a second, in turn.
constexpr float echo_tests_per_second = 400;
/// The most new sources that are tested in one call. Until its turn, a source's echo is obstructed
/// as its direct sound is.
constexpr int max_new_echo_tests = 16;

} // namespace

float EchoOcclusion::share_seen(GeometryQueries& geometry, std::span<const Vec3> points,
                                const Endpoint& source)
{
    const Vec3 in_air = geometry.air.nearest_air(source);
    std::array<Ray, EchoFinder::point_count> shot;
    std::array<bool, EchoFinder::point_count> blocked{};
    for (std::size_t i = 0; i < shot.size(); ++i) {
        // A source often lies on the ground or on a wall, so each ray stops short of it.
        constexpr float short_of_source = 0.05F;
        const Vec3 way = in_air - points[i];
        shot[i] = {.origin = points[i],
                   .direction = way,
                   .max_distance = std::max(way.norm() - short_of_source, 0.0F),
                   .ignore = source.object};
    }
    geometry.rays.any(shot, blocked);
    return static_cast<float>(std::ranges::count(blocked, false)) / EchoFinder::point_count;
}

void EchoOcclusion::apply(GeometryQueries& geometry, std::span<const Vec3> points,
                          std::span<const FollowedSource> sources, std::span<Propagation> heard,
                          float dt)
{
    if (points.empty() || sources.empty()) {
        *this = {};
        return;
    }
    if (seen_.size() > 2 * sources.size()) {
        // Keep only the sources that are still followed.
        decltype(seen_) kept;
        for (const FollowedSource& source : sources) {
            kept.insert(seen_.extract(source.id));
        }
        seen_.swap(kept);
    }
    // The tests go by id, so that the order of the call changes nothing.
    by_id_.resize(sources.size());
    std::iota(by_id_.begin(), by_id_.end(), std::size_t{0});
    std::ranges::sort(by_id_, {}, [&](std::size_t i) { return sources[i].id; });
    release_spare_capacity(by_id_);
    turns_ = std::min(turns_ + echo_tests_per_second * dt, static_cast<float>(sources.size()));
    for (; turns_ >= 1; turns_ -= 1) {
        next_ = (next_ + 1) % sources.size();
        const FollowedSource& source = sources[by_id_[next_]];
        seen_[source.id] = share_seen(geometry, points, source.place);
    }

    const Spectrum over_barrier = 1 / (1 + assumed_detour / half_energy_detour());
    int new_tests = 0;
    for (const std::size_t i : by_id_) {
        auto seen = seen_.find(sources[i].id);
        if (seen == seen_.end() && new_tests++ < max_new_echo_tests) {
            seen =
                seen_.emplace(sources[i].id, share_seen(geometry, points, sources[i].place)).first;
        }
        if (seen != seen_.end()) {
            const Spectrum direct_db = to_spectrum(heard[i].loss_db);
            const Spectrum hidden = from_loss_db(direct_db).min(over_barrier);
            const Bands loss_db = to_loss_db(seen->second + (1 - seen->second) * hidden);
            heard[i].echo_extra_loss_db = to_bands(to_spectrum(loss_db) - direct_db);
        }
    }
}

} // namespace atrium::sound::acoustics
