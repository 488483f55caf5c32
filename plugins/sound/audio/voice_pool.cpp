// Voice virtualization. There may be far more sounds than OpenAL can afford to mix, so in each step
// the virtual voices are ranked by priority and then by loudness, and only the first `limit` are
// heard. The rest keep time silently, and fade in at the right place if they rise in rank.
//
// In real time, the cost of a step and of OpenAL's mix must have a bound too. Only a few voices
// then start in one step, only a few more than `limit` sound at once, and all but the first few in
// rank are coarse, and premixed if they can be. Whatever does not fit waits for a later step, and a
// new sound keeps its attack.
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

// The bounds in real time. A start takes up to 50 microseconds, and mixing 5 ms of a voice up
// to 10.
constexpr std::size_t most_starts_per_step = 4;
constexpr std::size_t most_voices_over_limit = 8;
/// A voice starts coarse unless it is among so many in rank. It is replaced with the other kind
/// once it is the margin beyond that.
constexpr std::size_t detailed_voices = 6;
constexpr std::size_t detail_margin = 2;

/// How many real voices a pool has. Those that are fading out do not count against the limit. So
/// there is one set that plays, one for it to cross-fade to when its filters change, and one in
/// reserve for new sounds. The constant term leaves a very small pool room for its fades.
std::size_t with_spares(std::size_t limit)
{
    return 3 * limit + 8;
}

/// Whether it can be heard at all, then its priority, then its loudness.
std::tuple<bool, int, float> rank_of(const VoicePool::Candidate& candidate)
{
    const VirtualVoice& voice = *candidate.voice;
    return {voice.running && voice.seconds >= 0 && voice.loudness > 0, candidate.priority,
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
    for (Candidate& candidate : candidates) {
        candidate.rank = rank_of(candidate);
    }
    std::ranges::stable_sort(candidates, std::greater<>(), &Candidate::rank);
    starts_ = 0;
    stale_.clear();
    for (const Candidate& candidate : candidates) {
        if (!std::get<bool>(candidate.rank)) {
            release(*candidate.voice);
        }
    }
    for (std::size_t place = 0; place < candidates.size(); ++place) {
        VirtualVoice& voice = *candidates[place].voice;
        try_on(voice, [&] {
            if (voice.real_voice) {
                if (needs_restart(voice, place)) {
                    stale_.emplace_back(-voice.real_voice->age() / static_cast<float>(place + 1),
                                        place);
                } else {
                    voice.real_voice->update(device_, voice.target, dt);
                }
            } else if (place < limit_ && std::get<bool>(candidates[place].rank)) {
                admit(candidates, place);
            }
        });
    }
    cross_fade(candidates, dt);
    ATRIUM_ASSERT(playing() <= limit_);
    return std::exchange(failure_, std::nullopt);
}

/// Gives a real voice to one that has none, at the cost of the last in rank if they are all taken.
void VoicePool::admit(std::span<Candidate> ranked, std::size_t place)
{
    VirtualVoice& voice = *ranked[place].voice;
    if (!may_start(!voice.has_run) || !prepare(ranked[place], place, voice.seconds)) {
        // A new sound's time stands still while it waits.
        voice.running = voice.has_run || free_.empty();
        return;
    }
    for (auto last = ranked.rbegin(); playing() >= limit_; ++last) {
        ATRIUM_ASSERT(last->voice != &voice);
        release(*last->voice);
    }
    start(ranked[place], place, voice.seconds);
}

/// Replaces stale voices. Those that are high in rank and have waited long come first.
void VoicePool::cross_fade(std::span<Candidate> ranked, float dt)
{
    std::ranges::sort(stale_);
    for (const auto& [urgency, each] : stale_) {
        const std::size_t place = each;
        VirtualVoice& voice = *ranked[place].voice;
        if (!voice.real_voice) {
            continue;
        }
        try_on(voice, [&] {
            // A cross-fade can wait, so it must leave enough free voices for new sounds.
            const bool has_turn = free_.size() > limit_ && may_start(false);
            // A sound card plays on during a step, so the position in the sound is read again.
            const auto seconds = has_turn ? voice.real_voice->seconds() : std::nullopt;
            if (seconds && prepare(ranked[place], place, *seconds)) {
                release(voice);
                start(ranked[place], place, *seconds);
            } else {
                voice.real_voice->update(device_, voice.target, dt);
            }
        });
    }
}

bool VoicePool::needs_restart(const VirtualVoice& voice, std::size_t place) const
{
    const bool is_wrong_kind = voice.real_voice->is_coarse()
                                   ? place < detailed_voices - detail_margin
                                   : place >= detailed_voices + detail_margin;
    return (is_bounded_ && is_wrong_kind) || voice.real_voice->needs_restart(voice.target);
}

bool VoicePool::may_start(bool is_new_sound) const
{
    const bool has_room = playing() + fading_.size() < limit_ + most_voices_over_limit;
    return !free_.empty() &&
           (!is_bounded_ || (starts_ < most_starts_per_step && (has_room || is_new_sound)));
}

bool VoicePool::is_coarse(std::size_t place) const
{
    return is_bounded_ && place >= detailed_voices;
}

/// Only OpenAL holds the samples of a stream.
bool VoicePool::is_premixed(const Candidate& candidate, std::size_t place) const
{
    return premix_ != nullptr && is_coarse(place) && !candidate.source->sound->stream;
}

bool VoicePool::prepare(const Candidate& candidate, std::size_t place, double seconds)
{
    return is_premixed(candidate, place) ||
           BufferQueue::prepare(device_, candidate.source->sound, seconds, candidate.source->loop);
}

void VoicePool::start(const Candidate& candidate, std::size_t place, double seconds)
{
    VirtualVoice& voice = *candidate.voice;
    ATRIUM_ASSERT(!voice.real_voice && !free_.empty());
    ++starts_;
    voice.real_voice = std::move(free_.back());
    free_.pop_back();
    voice.real_voice->start(device_, candidate.source->sound,
                            {.seconds = seconds,
                             .loop = candidate.source->loop,
                             .fade_in = voice.has_run,
                             .coarse = is_coarse(place),
                             .premix = is_premixed(candidate, place) ? premix_ : nullptr},
                            voice.target);
}

/// If the work finds the voice's file damaged, the voice ends.
void VoicePool::try_on(VirtualVoice& voice, FunctionRef<void()> work)
{
    try {
        work();
    } catch (const Error& error) {
        release(voice);
        voice.ended = true;
        voice.running = false;
        failure_ = error;
    }
}

std::size_t VoicePool::playing() const
{
    return with_spares(limit_) - free_.size() - fading_.size();
}

void VoicePool::release(VirtualVoice& voice)
{
    if (voice.real_voice) {
        fading_.push_back(std::move(*voice.real_voice));
        voice.real_voice.reset();
    }
}

} // namespace atrium::sound::audio
