#include "shared_state.hpp"

#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium::sound::audio {

void SharedState::add(Source source)
{
    const std::scoped_lock lock(mutex_);
    const std::size_t slot = source.id.slot;
    if (slot >= input_.sources.size()) {
        input_.sources.resize(slot + 1);
    }
    ATRIUM_ASSERT(source.id && source.sound != nullptr && !input_.sources[slot].id);
    input_.sources[slot] = std::move(source);
}

bool SharedState::remove(SourceId id)
{
    return edit(id, [](Source& source) { source = {}; });
}

bool SharedState::edit(SourceId id, FunctionRef<void(Source&)> change)
{
    const std::scoped_lock lock(mutex_);
    if (!is_live(id)) {
        return false;
    }
    change(input_.sources[id.slot]);
    return true;
}

void SharedState::edit(FunctionRef<void(MixerInput&)> change)
{
    const std::scoped_lock lock(mutex_);
    change(input_);
}

SourceState SharedState::state(SourceId id) const
{
    const std::scoped_lock lock(mutex_);
    if (!is_live(id)) {
        return {};
    }
    const Source& source = input_.sources[id.slot];
    const bool reported = id.slot < status_.sources.size() && status_.sources[id.slot].id == id;
    const SourceStatus status = reported ? status_.sources[id.slot] : SourceStatus{};
    return {.playback = source.paused ? Playback::paused : Playback::playing,
            .has_voice = status.has_voice,
            .seconds = status.seconds,
            .position = status.position.value_or(source.place.position),
            .heard = status.heard,
            .pitch = status.pitch};
}

Reverb SharedState::reverb() const
{
    const std::scoped_lock lock(mutex_);
    return status_.reverb;
}

std::unique_lock<std::mutex> SharedState::lock_for_mixer() const
{
    return mixer_waits_ ? std::unique_lock(mutex_) : std::unique_lock(mutex_, std::try_to_lock);
}

void SharedState::read(FunctionRef<void(const MixerInput&)> use) const
{
    if (const auto lock = lock_for_mixer()) {
        use(input_);
    }
}

bool SharedState::publish(const MixerStatus& status)
{
    const auto lock = lock_for_mixer();
    if (!lock) {
        return false;
    }
    status_ = status;
    for (const SourceStatus& source : status.sources) {
        if (source.ended && is_live(source.id)) {
            input_.sources[source.id.slot] = {};
        }
    }
    return true;
}

bool SharedState::is_live(SourceId id) const
{
    return id && id.slot < input_.sources.size() && input_.sources[id.slot].id == id;
}

} // namespace atrium::sound::audio
