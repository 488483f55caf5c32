// Voice virtualization. There may be far more sounds than OpenAL can afford to mix, so in each step
// the virtual voices are ranked by priority and then by loudness, and only the first `limit` are
// heard. The rest keep time silently, and fade in at the right place if they rise in rank.
//
// Every real voice is in one of three places: the free list, the list of those that are fading out,
// or a virtual voice. All of this runs on the mixer's thread.

#include "voice_pool.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>
#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium::sound::audio {
namespace {

/// An amplitude ratio of about 2 dB. A virtual voice keeps its real one until another is this much
/// louder, so that two of the same loudness do not keep swapping.
constexpr float steal_hysteresis = 1.25F;

/// How many real voices a pool has. Those that are fading out do not count against the limit. So
/// there is one set that plays, one for it to cross-fade to when its filters change, and one in
/// reserve for new sounds. The constant term leaves a very small pool room for its fades.
std::size_t with_spares(std::size_t limit)
{
    return 3 * limit + 8;
}

/// Whether it can be heard at all, then its priority, then its loudness. Higher ranks win.
std::tuple<bool, int, float> rank_of(const VoicePool::Candidate& candidate)
{
    const VirtualVoice& voice = *candidate.voice;
    return {voice.running && voice.seconds >= 0 && voice.loudness > 0, candidate.source->priority,
            voice.loudness * (voice.real_voice ? steal_hysteresis : 1)};
}

} // namespace

void VirtualVoice::advance(const Source& source, double dt)
{
    const double length = source.sound->seconds();
    if (real_voice) {
        const std::optional<double> played = real_voice->seconds();
        ended = !played;
        seconds = played.value_or(length);
        has_run = true;
    } else if (running && seconds < 0) {
        // A sound on its way arrives at the nearest step, and starts from its very first sample.
        seconds = seconds + 1.5 * dt > 0 ? 0 : seconds + dt;
    } else if (running) {
        seconds += dt * target.pitch;
        ended = !source.loop && seconds >= length;
        seconds = ended ? length : std::fmod(seconds, length);
        has_run = true;
    }
    running = !source.paused && !ended;
}

int VoicePool::openal_sources(std::size_t limit)
{
    return static_cast<int>(Voice::openal_sources * with_spares(limit));
}

VoicePool::VoicePool(Device& device, std::size_t limit)
    : device_(device), limit_(limit), free_(with_spares(limit))
{
}

std::optional<Error> VoicePool::update(std::span<Candidate> candidates, float dt)
{
    for (auto voice = fading_.begin(); voice != fading_.end();) {
        if (voice->fade_out(dt)) {
            free_.push_back(std::move(*voice));
            voice = fading_.erase(voice);
        } else {
            ++voice;
        }
    }
    std::ranges::stable_sort(candidates, std::greater<>(), rank_of);
    std::optional<Error> failure;
    std::size_t playing = 0;
    for (std::size_t place = 0; place < candidates.size(); ++place) {
        const Candidate& candidate = candidates[place];
        try {
            if (place < limit_ && std::get<bool>(rank_of(candidate))) {
                keep_playing(candidate, dt);
            } else {
                release(*candidate.voice);
            }
        } catch (const Error& error) {
            release(*candidate.voice);
            candidate.voice->ended = true;
            candidate.voice->running = false;
            failure = error;
        }
        playing += candidate.voice->real_voice ? 1 : 0;
    }
    ATRIUM_ASSERT(playing <= limit_);
    ATRIUM_ASSERT(playing + fading_.size() + free_.size() == with_spares(limit_));
    return failure;
}

void VoicePool::keep_playing(const Candidate& candidate, float dt)
{
    VirtualVoice& voice = *candidate.voice;
    if (!voice.real_voice) {
        start(candidate, voice.seconds);
        return;
    }
    // A cross-fade to new filters can wait, so it must leave enough free voices for new sounds.
    const bool cross_fades = free_.size() > limit_ && voice.real_voice->needs_restart(voice.target);
    // A sound card plays on during a step, so the position in the sound is read again.
    if (const auto seconds = cross_fades ? voice.real_voice->seconds() : std::nullopt) {
        release(voice);
        start(candidate, *seconds);
    } else {
        voice.real_voice->update(device_, voice.target, dt);
    }
}

void VoicePool::start(const Candidate& candidate, double seconds)
{
    VirtualVoice& voice = *candidate.voice;
    ATRIUM_ASSERT(!voice.real_voice);
    if (!free_.empty()) {
        voice.real_voice = std::move(free_.back());
        free_.pop_back();
        voice.real_voice->start(device_, candidate.source->sound,
                                {seconds, candidate.source->loop, voice.has_run}, voice.target);
    }
}

void VoicePool::release(VirtualVoice& voice)
{
    if (voice.real_voice) {
        fading_.push_back(std::move(*voice.real_voice));
        voice.real_voice.reset();
    }
}

} // namespace atrium::sound::audio
