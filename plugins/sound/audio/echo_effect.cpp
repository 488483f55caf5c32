#include "echo_effect.hpp"

#include <algorithm>
#include <memory>
#include <numbers>

#include "voice.hpp"

namespace atrium::sound::audio {
namespace {

/// The time constant of the fades round a change of delay. It is short, to keep the gap short.
constexpr float echo_fade_s = 0.01F;
/// An amplitude of -60 dB, below which the delay can change without an audible click.
constexpr float echo_faded_out = 1e-3F;
/// Each change of delay interrupts the echo, so the delay is held until it is this many times too
/// long or too short.
constexpr float echo_delay_tolerance = 1.15F;

float delay_of(const Echo& echo)
{
    return 2 * echo.distance / speed_of_sound;
}

} // namespace

float EchoEffect::measure_gain(bool hrtf)
{
    constexpr int rate = 48000;
    Device device(rate, hrtf, 1);
    const Device::Current current(device);
    EchoEffect effect(1);
    effect.update({.distance = 0.05F * speed_of_sound, .loss_db = 0}, 0);

    // Ten cycles at 1 kHz, which come back after 0.1 s.
    const Eigen::ArrayXf pulse =
        0.05F * Eigen::ArrayXf::LinSpaced(rate / 100, 0, 20 * std::numbers::pi_v<float>).sin();
    const auto sound =
        std::make_shared<const Sound>(make_sound("pulse", {pulse.data(), rate / 100}, rate, 1));
    Voice voice;
    voice.start(device, sound, {},
                {{{{.gain = 1}, {.gain = 1, .slot = effect.slot()}}}, -Vec3::UnitZ()});
    Eigen::VectorXf stereo(2 * rate / 6);
    device.render({stereo.data(), static_cast<std::size_t>(stereo.size())});
    Device::check("measuring its echo");
    return stereo.head(stereo.size() / 2).norm() / stereo.tail(stereo.size() / 2).norm();
}

EchoEffect::EchoEffect(float gain) : gain_(gain)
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

void EchoEffect::update(const Echo& echo, float dt)
{
    // Changing the delay would click, so the echo fades out first, and then fades back in.
    const float wanted = can_play(echo) ? delay_of(echo) : 0;
    const bool fits =
        wanted <= delay_ * echo_delay_tolerance && delay_ <= wanted * echo_delay_tolerance;
    if (fits && delay_ == 0) {
        return;
    }
    if (!fits && level_.value() < echo_faded_out) {
        // An echo that was off has nothing in its delay line, and needs no fade in.
        level_ = Smoothed<float>(delay_ == 0 ? 1 : 0);
        delay_ = wanted;
        alEffectf(effect_, AL_ECHO_DELAY, delay_);
        alAuxiliaryEffectSloti(slot_, AL_EFFECTSLOT_EFFECT,
                               delay_ > 0 ? static_cast<ALint>(effect_) : AL_EFFECT_NULL);
    } else {
        level_.follow(fits ? 1 : 0, smoothing_factor(dt, echo_fade_s));
    }
    alAuxiliaryEffectSlotf(slot_, AL_EFFECTSLOT_GAIN, std::min(1.0F, gain_ * level_.value()));
}

} // namespace atrium::sound::audio
