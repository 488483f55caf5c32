#include "echo_effect.hpp"

namespace atrium::audio {
namespace {

constexpr float echo_lag = 0.01F;
/// The delay is held until it is this many times too long or too short.
constexpr float delay_slack = 1.15F;

/// How much louder its two taps together are than a sound from ahead, at 1 kHz.
constexpr float hrtf_taps_db = 6;
constexpr float speaker_taps_db = 6;

float delay_of(const Echo& echo)
{
    return 2 * echo.distance / speed_of_sound;
}

} // namespace

EchoEffect::EchoEffect(bool hrtf) : gain_(amplitude(hrtf ? -hrtf_taps_db : -speaker_taps_db))
{
    alGenEffects(1, &effect_);
    alEffecti(effect_, AL_EFFECT_TYPE, AL_EFFECT_ECHO);
    for (const ALenum key : {AL_ECHO_LRDELAY, AL_ECHO_DAMPING, AL_ECHO_FEEDBACK, AL_ECHO_SPREAD}) {
        alEffectf(effect_, key, 0);
    }
    alGenAuxiliaryEffectSlots(1, &slot_);
}

bool EchoEffect::can_play(const Echo& echo)
{
    return echo.loss_db < silence_db && delay_of(echo) <= AL_ECHO_MAX_DELAY;
}

void EchoEffect::follow(const Echo& echo, float dt)
{
    // A new delay would click, so it waits for a moment of silence.
    const float wanted = can_play(echo) ? delay_of(echo) : 0;
    const bool fits = wanted <= delay_ * delay_slack && delay_ <= wanted * delay_slack;
    if (fits && delay_ == 0) {
        return;
    }
    if (!fits && level_.value() < 1e-3F) {
        // One that was off has nothing in its line, and needs no fade.
        level_ = Smoothed<float>(delay_ == 0 ? 1 : 0);
        delay_ = wanted;
        alEffectf(effect_, AL_ECHO_DELAY, delay_);
        alAuxiliaryEffectSloti(slot_, AL_EFFECTSLOT_EFFECT,
                               delay_ > 0 ? static_cast<ALint>(effect_) : AL_EFFECT_NULL);
    } else {
        level_.follow(fits ? 1 : 0, approach(dt, echo_lag));
    }
    alAuxiliaryEffectSlotf(slot_, AL_EFFECTSLOT_GAIN, gain_ * level_.value());
}

} // namespace atrium::audio
