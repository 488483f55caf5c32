#include "voice_pool.hpp"

#include <algorithm>

namespace atrium::audio {
namespace {

/// A playhead keeps its voice until another is this much louder, so that two do not keep swapping.
constexpr float holder_advantage = 1.25F;

/// Voices that are fading out do not count against the limit, so there are spare ones.
std::size_t with_spares(std::size_t voices)
{
    return 3 * voices + 8;
}

std::tuple<bool, int, float> merit_of(const VoicePool::Claim& claim)
{
    const Playhead& playhead = *claim.playhead;
    return {playhead.running && playhead.seconds >= 0 && playhead.loudness > 0, claim.cue->priority,
            playhead.loudness * (playhead.voice ? holder_advantage : 1)};
}

} // namespace

void Playhead::advance(const Cue& cue, double dt)
{
    if (voice) {
        const std::optional<double> played = voice->seconds();
        ended = !played;
        seconds = played.value_or(cue.sound->seconds());
        has_run = true;
    } else if (running && seconds < 0) {
        seconds = seconds + 1.5 * dt > 0 ? 0 : seconds + dt;
    } else if (running) {
        seconds += dt * target.pitch;
        ended = !cue.loop && seconds >= cue.sound->seconds();
        seconds = ended ? cue.sound->seconds() : std::fmod(seconds, cue.sound->seconds());
        has_run = true;
    }
    running = !cue.paused && !ended;
}

int VoicePool::openal_sources(std::size_t limit)
{
    return static_cast<int>(Voice::openal_sources * with_spares(limit));
}

VoicePool::VoicePool(Device& device, std::size_t limit)
    : device_(device), limit_(limit), free_(with_spares(limit))
{
}

std::optional<Error> VoicePool::steer(std::span<Claim> claims, float dt)
{
    for (auto voice = fading_.begin(); voice != fading_.end();) {
        if (voice->fade_out(dt)) {
            free_.push_back(std::move(*voice));
            voice = fading_.erase(voice);
        } else {
            ++voice;
        }
    }
    std::ranges::stable_sort(claims, std::greater<>(), merit_of);
    std::optional<Error> failure;
    for (std::size_t rank = 0; rank < claims.size(); ++rank) {
        const Claim& claim = claims[rank];
        try {
            if (rank < limit_ && std::get<bool>(merit_of(claim))) {
                keep_playing(claim, dt);
            } else {
                release(*claim.playhead);
            }
        } catch (const Error& error) {
            release(*claim.playhead);
            claim.playhead->ended = true;
            claim.playhead->running = false;
            failure = error;
        }
    }
    return failure;
}

void VoicePool::keep_playing(const Claim& claim, float dt)
{
    Playhead& playhead = *claim.playhead;
    if (!playhead.voice) {
        start(claim, playhead.seconds);
        return;
    }
    // New sounds come first for the spare voices. A sound card plays on during a step, so the time
    // is asked again.
    const bool hands_over = free_.size() > limit_ && playhead.voice->is_stale(playhead.target);
    if (const auto seconds = hands_over ? playhead.voice->seconds() : std::nullopt) {
        release(playhead);
        start(claim, *seconds);
    } else {
        playhead.voice->follow(device_, playhead.target, dt);
    }
}

void VoicePool::start(const Claim& claim, double seconds)
{
    if (!free_.empty()) {
        Playhead& playhead = *claim.playhead;
        playhead.voice = std::move(free_.back());
        free_.pop_back();
        playhead.voice->start(device_, claim.cue->sound,
                              {seconds, claim.cue->loop, playhead.has_run}, playhead.target);
    }
}

void VoicePool::release(Playhead& playhead)
{
    if (playhead.voice) {
        fading_.push_back(std::move(*playhead.voice));
        playhead.voice.reset();
    }
}

} // namespace atrium::audio
