#include "field_voices.hpp"

#include <numbers>

namespace atrium::audio {
namespace {

/// In seconds. Emitters are found twenty times in each.
constexpr float emitter_lag = 0.06F;

/// As a share of the sound. However many bins there are, they lie about evenly apart, and no two
/// gaps are a multiple of each other for long, as they would be in a sound with a beat.
double start_of(std::size_t bin, std::size_t slot)
{
    return std::fmod(static_cast<double>(bin) * std::numbers::phi +
                         static_cast<double>(slot) * std::numbers::sqrt2,
                     1.0);
}

} // namespace

void FieldVoices::follow(const Cue& cue, std::size_t slot, std::span<const FoundEmitter> found,
                         double played, float glide)
{
    for (Part& part : parts_) {
        part.target_.head<4>().setZero();
    }
    for (const FoundEmitter& emitter : found) {
        while (parts_.size() <= emitter.bin) {
            Playhead& playhead = parts_.emplace_back().playhead;
            playhead.seconds = cue.sound->seconds() * start_of(parts_.size() - 1, slot);
            playhead.has_run = true;
        }
        Part& part = parts_[emitter.bin];
        const Propagation& heard = emitter.heard;
        part.emitter = emitter;
        part.target_ << amplitude(emitter.level_db), amplitude(emitter.level_db - heard.loss_db[0]),
            amplitude(emitter.level_db - heard.loss_db[1]),
            amplitude(emitter.level_db - heard.loss_db[2]), heard.direction, heard.width;
        // One that comes out of silence has only to swell, and a field begins as it will go on.
        if (part.state_.value()[0] < 1e-3F * part.target_[0]) {
            Part::State start = part.target_;
            start.head<4>() *= has_begun_ ? 1e-3F : 1;
            part.state_ = Smoothed<Part::State>(start);
        }
    }
    has_begun_ = true;
    for (Part& part : parts_) {
        part.playhead.advance(cue, played);
        const Part::State& state = part.state_.follow(part.target_, approach(glide, emitter_lag));
        const Eigen::Array4f levels_db = 20 * state.head<4>().array().max(1e-15F).log10();
        part.emitter.level_db = levels_db[0];
        for (int band = 0; band < 3; ++band) {
            part.emitter.heard.loss_db[band] = levels_db[0] - levels_db[1 + band];
        }
        part.emitter.heard.direction = state.segment<3>(4);
        part.emitter.heard.width = state[7];
    }
}

void FieldVoices::make_up_for_the_voiceless()
{
    constexpr float most_energy = 10;
    float all = 0;
    float voiced = 0;
    for (const Part& part : parts_) {
        const float energy = part.playhead.loudness * part.playhead.loudness;
        all += energy;
        voiced += part.playhead.voice ? energy : 0;
    }
    const float gain = voiced > 0 ? std::sqrt(std::min(all / voiced, most_energy)) : 1;
    for (Part& part : parts_) {
        for (Feed& feed : part.playhead.target.feeds) {
            feed.gain *= gain;
        }
    }
}

Progress FieldVoices::progress() const
{
    if (parts_.empty()) {
        return {};
    }
    const Part& loudest = *std::ranges::max_element(
        parts_, {}, [](const Part& part) { return part.playhead.loudness; });
    return {.ended =
                std::ranges::any_of(parts_, [](const Part& part) { return part.playhead.ended; }),
            .has_voice = loudest.playhead.voice.has_value(),
            .seconds = loudest.playhead.seconds,
            .heard = loudest.emitter.heard,
            .place = loudest.emitter.anchor};
}

} // namespace atrium::audio
