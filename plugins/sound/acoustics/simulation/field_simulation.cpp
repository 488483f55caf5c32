#include "field_simulation.hpp"

namespace atrium::audio {
namespace {

constexpr double seconds_between_renewals = 0.0499;

} // namespace

void FieldSimulation::list(const Script& script, double dt, std::vector<FollowedSource>& followed)
{
    time_ += dt;
    playing_.resize(script.cues.size());
    for (std::size_t slot = 0; slot < script.cues.size(); ++slot) {
        const Cue& cue = script.cues[slot];
        Playing& field = playing_[slot];
        if (cue.field.empty() || field.generation != cue.generation) {
            field = {.generation = cue.generation};
        }
        if (!cue.field.empty() && time_ - field.renewed_at >= seconds_between_renewals) {
            const auto emitters = ambience_.emitters(script.listener, cue.field);
            field.emitters.assign(emitters.begin(), emitters.end());
            field.listener = script.listener.position;
            field.renewed_at = time_;
        }
        for (const Emitter& emitter : field.emitters) {
            const float distance = std::max(1.0F, (emitter.anchor - field.listener).norm());
            const float gain_db = 20 * std::log10(cue.paused ? 0 : cue.gain * distance) +
                                  emitter.level_db - std::ranges::min(emitter.loss_db);
            followed.push_back({followed_id(slot, cue.generation, emitter.bin + 1),
                                {emitter.anchor},
                                std::clamp(gain_db, -silence_db, silence_db)});
        }
    }
}

void FieldSimulation::report(const Script& script, std::span<const Propagation> heard,
                             Findings& findings) const
{
    auto next = heard.begin();
    for (std::size_t slot = 0; slot < script.cues.size(); ++slot) {
        if (script.cues[slot].field.empty()) {
            continue;
        }
        const Playing& field = playing_[slot];
        Finding& finding = findings.sources[slot];
        finding.generation = field.generation;
        for (Emitter emitter : field.emitters) {
            if (script.bypass) {
                emitter.loss_db = {};
            }
            finding.emitters.push_back({static_cast<std::size_t>(emitter.bin), emitter.anchor,
                                        emitter.level_db, emitter.heard(field.listener, *next++)});
            finding.emitters.back().heard.paths = {};
        }
    }
}

} // namespace atrium::audio
