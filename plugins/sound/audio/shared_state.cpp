#include "shared_state.hpp"

#include <limits>
#include <utility>

namespace atrium::audio {

SourceId Stage::add(Cue cue)
{
    const std::scoped_lock lock(mutex_);
    if (free_slots_.empty()) {
        if (script_.cues.size() == max_sources) {
            throw Error("too many sources at once; the limit is " + std::to_string(max_sources));
        }
        script_.cues.emplace_back();
        free_slots_.push_back(static_cast<std::uint32_t>(script_.cues.size() - 1));
    }
    const SourceId source{free_slots_.back(), script_.cues[free_slots_.back()].generation + 1};
    free_slots_.pop_back();
    cue.generation = source.generation;
    script_.cues[source.slot] = std::move(cue);
    return source;
}

void Stage::remove(SourceId source)
{
    const std::scoped_lock lock(mutex_);
    if (is_live(source)) {
        free_slot(source.slot);
    }
}

void Stage::edit(SourceId source, FunctionRef<void(Cue&)> change)
{
    const std::scoped_lock lock(mutex_);
    if (is_live(source)) {
        change(script_.cues[source.slot]);
    }
}

void Stage::edit(FunctionRef<void(Script&)> change)
{
    const std::scoped_lock lock(mutex_);
    change(script_);
}

SourceState Stage::state(SourceId source) const
{
    const std::scoped_lock lock(mutex_);
    if (!is_live(source)) {
        return {};
    }
    const Cue& cue = script_.cues[source.slot];
    const bool reported =
        source.slot < report_.size() && report_[source.slot].generation == source.generation;
    const Progress progress = reported ? report_[source.slot] : Progress{};
    return {.playback = cue.paused ? Playback::paused : Playback::playing,
            .has_voice = progress.has_voice,
            .seconds = progress.seconds,
            .position = progress.place.value_or(cue.place.position),
            .heard = progress.heard,
            .pitch = progress.pitch};
}

Reverb Stage::reverb() const
{
    const std::scoped_lock lock(mutex_);
    return findings_.reverbs.empty() ? Reverb{} : findings_.reverbs.front().reverb;
}

std::string Stage::take_failure()
{
    const std::scoped_lock lock(mutex_);
    return std::exchange(failure_, {});
}

void Stage::copy_script(Script& script) const
{
    const std::scoped_lock lock(mutex_);
    script = script_;
}

void Stage::publish(const Findings& findings)
{
    const std::scoped_lock lock(mutex_);
    findings_ = findings;
}

void Stage::copy_findings(Findings& findings) const
{
    const std::scoped_lock lock(mutex_);
    findings = findings_;
}

void Stage::note_failure(std::string text)
{
    const std::scoped_lock lock(mutex_);
    failure_ = std::move(text);
}

void Stage::publish(const Report& report)
{
    const std::scoped_lock lock(mutex_);
    report_ = report;
    for (std::uint32_t slot = 0; slot < report.size(); ++slot) {
        if (report[slot].ended && is_live({slot, report[slot].generation})) {
            free_slot(slot);
        }
    }
}

bool Stage::is_live(SourceId source) const
{
    return source.slot < script_.cues.size() && script_.cues[source.slot].sound != nullptr &&
           script_.cues[source.slot].generation == source.generation;
}

void Stage::free_slot(std::uint32_t slot)
{
    Cue& cue = script_.cues[slot];
    cue = {.generation = cue.generation};
    // A slot whose generations have run out is retired, so that no old id comes back to life.
    if (cue.generation < std::numeric_limits<std::uint32_t>::max()) {
        free_slots_.push_back(slot);
    }
}

} // namespace atrium::audio
