#include "simulation.hpp"

namespace atrium::audio {
namespace {

Propagation in_free_field(const Vec3& source, const Vec3& listener)
{
    const Vec3 way = source - listener;
    const Vec3 direction = way.isZero(0) ? Propagation().direction : Vec3(way.stableNormalized());
    return {.direction = direction,
            .departure = -direction,
            .length = way.norm(),
            .send_loss_db = {silence_db, silence_db, silence_db}};
}

} // namespace

void Simulation::step(double dt)
{
    stage_.copy_script(script_);
    followed_.clear();
    for (std::size_t slot = 0; slot < script_.cues.size(); ++slot) {
        if (const Cue& cue = script_.cues[slot]; cue.sound && cue.field.empty()) {
            // Acoustics reckons with a sound that falls from its gain at 1 m.
            const float distance =
                std::max(1.0F, (cue.place.position - script_.listener.position).norm());
            const float gain = cue.paused ? 0 : cue.gain * cue.distance_gain(distance) * distance;
            followed_.push_back({followed_id(slot, cue.generation), cue.place,
                                 std::clamp(20 * std::log10(gain), -silence_db, silence_db)});
        }
    }
    const std::size_t points = followed_.size();
    fields_.list(script_, dt, followed_);
    heard_.resize(followed_.size());
    acoustics_.follow(followed_, script_.listener, static_cast<float>(dt), heard_);
    // Sources are followed all the same, so that the way back needs no search.
    for (std::size_t i = 0; script_.bypass && i < heard_.size(); ++i) {
        heard_[i] = in_free_field(followed_[i].place.position, script_.listener.position);
    }

    findings_.sources.assign(script_.cues.size(), {});
    for (std::size_t i = 0; i < points; ++i) {
        const std::size_t slot = followed_[i].id % Stage::max_sources;
        heard_[i].paths = {};
        findings_.sources[slot] = {script_.cues[slot].generation, heard_[i]};
    }
    fields_.report(script_, std::span(heard_).subspan(points), findings_);
    const auto reverbs = acoustics_.followed_reverbs(script_.bypass ? 0 : reverbs_);
    findings_.reverbs.assign(reverbs.begin(), reverbs.end());
    stage_.publish(findings_);
}

} // namespace atrium::audio
