#include "field_voices.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <atrium/detail/platform.hpp>
#include <sound/spectrum.hpp>

namespace atrium::sound::audio {
namespace {

/// The simulation refreshes emitters every 0.05 s, and this time constant hides those steps.
constexpr float emitter_smoothing_s = 0.06F;
/// An amplitude ratio of -60 dB. An emitter that is this far below its target counts as silent.
constexpr float silent_share = 1e-3F;

/// Where in the sound a bin's voice starts, as a share of its length. Multiples of the golden ratio
/// lie about evenly apart however many bins there are, and do not line up with a sound's beat. The
/// slot's term sets apart two fields that play the same sound.
double start_share(std::size_t bin, std::size_t slot)
{
    return std::fmod(static_cast<double>(bin) * std::numbers::phi +
                         static_cast<double>(slot) * std::numbers::sqrt2,
                     1.0);
}

} // namespace

void FieldVoices::update(const Source& source, std::span<const HeardEmitter> heard, double dt,
                         float glide)
{
    using Parameters = EmitterVoice::Parameters;
    for (EmitterVoice& emitter : emitters_) {
        emitter.target_.head<4>().setZero();
    }
    for (const HeardEmitter& latest : heard) {
        ATRIUM_ASSERT(latest.bin >= 0);
        while (std::ssize(emitters_) <= latest.bin) {
            VirtualVoice& voice = emitters_.emplace_back().voice;
            voice.seconds =
                source.sound->seconds() * start_share(emitters_.size() - 1, source.id.slot);
            voice.has_run = true;
        }
        EmitterVoice& emitter = emitters_[latest.bin];
        const auto amplitude_in = [&](int band) {
            return sound::amplitude_from_db(latest.level_db - latest.heard.loss_db[band]);
        };
        emitter.smoothed = latest;
        emitter.target_ << sound::amplitude_from_db(latest.level_db), amplitude_in(sound::low_band),
            amplitude_in(sound::mid_band), amplitude_in(sound::high_band), latest.heard.direction,
            latest.heard.width;
        // An emitter that comes out of silence takes its direction and width at once, and only its
        // level fades in. When the whole field starts, it starts at its full level.
        if (emitter.parameters_.value()[0] < silent_share * emitter.target_[0]) {
            Parameters start = emitter.target_;
            start.head<4>() *= has_begun_ ? silent_share : 1;
            emitter.parameters_ = Smoothed<Parameters>(start);
        }
    }
    has_begun_ = true;
    for (EmitterVoice& emitter : emitters_) {
        emitter.voice.advance(source, dt);
        const Parameters& now = emitter.parameters_.follow(
            emitter.target_, smoothing_factor(glide, emitter_smoothing_s));
        // The floor keeps the levels finite, so that they can be subtracted.
        const Eigen::Array4f levels_db = 20 * now.head<4>().array().max(1e-15F).log10();
        emitter.smoothed.level_db = levels_db[0];
        for (int band = 0; band < sound::band_count; ++band) {
            emitter.smoothed.heard.loss_db[band] = levels_db[0] - levels_db[1 + band];
        }
        emitter.smoothed.heard.direction = now.segment<3>(4);
        emitter.smoothed.heard.width = now[7];
    }
}

void FieldVoices::compensate_for_missing_voices()
{
    // An energy ratio of 10 dB. It keeps one faint emitter from standing in for a whole field.
    constexpr float greatest_boost = 10;
    float all = 0;
    float voiced = 0;
    for (const EmitterVoice& emitter : emitters_) {
        const float energy = emitter.voice.loudness * emitter.voice.loudness;
        all += energy;
        voiced += emitter.voice.real_voice ? energy : 0;
    }
    const float gain = voiced > 0 ? std::sqrt(std::min(all / voiced, greatest_boost)) : 1;
    for (EmitterVoice& emitter : emitters_) {
        for (Feed& feed : emitter.voice.target.feeds) {
            feed.gain *= gain;
        }
    }
}

SourceStatus FieldVoices::status() const
{
    if (emitters_.empty()) {
        return {};
    }
    const EmitterVoice& loudest = *std::ranges::max_element(
        emitters_, {}, [](const EmitterVoice& each) { return each.voice.loudness; });
    return {.ended = std::ranges::any_of(emitters_,
                                         [](const EmitterVoice& each) { return each.voice.ended; }),
            .has_voice = loudest.voice.real_voice.has_value(),
            .seconds = loudest.voice.seconds,
            .heard = loudest.smoothed.heard,
            .position = loudest.smoothed.anchor};
}

} // namespace atrium::sound::audio
