#include "field_simulation.hpp"

#include <algorithm>

#include <atrium/detail/platform.hpp>
#include <sound/spectrum.hpp>

namespace atrium::sound::simulation {
namespace {

/// Emitters are refreshed twenty times a second, which trades the cost of Ambience against lag. It
/// is just under 0.05 s so that ten steps of 5 ms reach it despite rounding.
constexpr double emitter_refresh_s = 0.0499;

} // namespace

void FieldSimulation::append_anchors(const SourceTable& table, double dt,
                                     std::vector<FollowedSource>& followed)
{
    time_ += dt;
    cache_.resize(table.slots().size());
    for (std::size_t slot = 0; slot < cache_.size(); ++slot) {
        const sound::SourceBase& source = table.slots()[slot];
        CachedEmitters& cached = cache_[slot];
        if (cached.source != source.id) {
            cached = {.source = source.id};
        }
        if (!source.field.empty() && time_ - cached.time >= emitter_refresh_s) {
            const auto emitters = ambience_.emitters(table.listener, source.field);
            cached.emitters.assign(emitters.begin(), emitters.end());
            cached.listener = table.listener.position;
            cached.time = time_;
        }
        for (const Emitter& emitter : cached.emitters) {
            // The gain of a point source at the anchor that would be as loud at the listener.
            const float distance = std::max(1.0F, (emitter.anchor - cached.listener).norm());
            const float gain_db = sound::db_from_amplitude(source.gain * distance) +
                                  emitter.level_db - std::ranges::min(emitter.loss_db);
            followed.push_back({followed_id(source.id, emitter.bin + 1),
                                {emitter.anchor},
                                std::clamp(gain_db, -silence_db, silence_db)});
        }
    }
}

void FieldSimulation::append_emitters(SourceId source, std::span<const Propagation> anchors,
                                      bool bypass, std::vector<HeardEmitter>& heard) const
{
    const CachedEmitters& cached = cache_[source.slot];
    ATRIUM_ASSERT(cached.source == source && cached.emitters.size() <= anchors.size());
    auto anchor = anchors.begin();
    for (Emitter emitter : cached.emitters) {
        if (bypass) {
            emitter.loss_db = {};
        }
        heard.push_back({emitter.bin, emitter.anchor, emitter.level_db,
                         emitter.heard(cached.listener, *anchor++)});
    }
}

} // namespace atrium::sound::simulation
