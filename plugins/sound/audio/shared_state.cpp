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

void SharedState::copy_input(MixerInput& input) const
{
    const std::scoped_lock lock(mutex_);
    input = input_;
}

void SharedState::publish(const MixerStatus& status)
{
    const std::scoped_lock lock(mutex_);
    status_ = status;
    for (const SourceStatus& source : status.sources) {
        if (source.ended && is_live(source.id)) {
            input_.sources[source.id.slot] = {};
        }
    }
}

bool SharedState::is_live(SourceId id) const
{
    return id && id.slot < input_.sources.size() && input_.sources[id.slot].id == id;
}

} // namespace atrium::sound::audio
