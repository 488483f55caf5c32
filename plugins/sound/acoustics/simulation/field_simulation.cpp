#include "field_simulation.hpp"

#include <algorithm>
#include <cmath>

#include <atrium/detail/platform.hpp>
#include <sound/spectrum.hpp>

namespace atrium::sound::simulation {
namespace {

/// Emitters are refreshed twenty times a second, which trades the cost of Ambience against lag. It
/// is just under 0.05 s so that ten steps of 5 ms reach it despite rounding.
constexpr double emitter_refresh_s = 0.0499;
/// A refresh takes up to about 0.1 ms on terrain. A step makes two for each 16 ms or part of that,
/// so that it stays short. With many fields, each is then refreshed less often.
constexpr double refreshes_per_turn = 2;
constexpr double turn_s = 0.016;

} // namespace

void FieldSimulation::refresh_stalest(const SourceTable& table, double dt)
{
    due_.clear();
    for (std::size_t slot = 0; slot < cache_.size(); ++slot) {
        const sound::SourceBase& source = table.slots()[slot];
        CachedEmitters& cached = cache_[slot];
        if (cached.source != source.id) {
            cached = {.source = source.id};
        }
        if (!source.field.empty() && time_ - cached.time >= emitter_refresh_s) {
            due_.emplace_back(cached.time, slot);
        }
    }
    std::ranges::sort(due_);
    const double allowed = refreshes_per_turn * std::max(1.0, std::ceil(dt / turn_s));
    due_.resize(static_cast<std::size_t>(std::min(allowed, static_cast<double>(due_.size()))));
    for (const auto& [time, slot] : due_) {
        const auto emitters = ambience_.emitters(table.listener, table.slots()[slot].field);
        CachedEmitters& cached = cache_[slot];
        cached.emitters.assign(emitters.begin(), emitters.end());
        cached.listener = table.listener.position;
        cached.time = time_;
    }
}

void FieldSimulation::append_anchors(const SourceTable& table, double dt,
                                     std::vector<FollowedSource>& followed)
{
    time_ += dt;
    cache_.resize(table.slots().size());
    refresh_stalest(table, dt);
    for (std::size_t slot = 0; slot < cache_.size(); ++slot) {
        const sound::SourceBase& source = table.slots()[slot];
        const CachedEmitters& cached = cache_[slot];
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
