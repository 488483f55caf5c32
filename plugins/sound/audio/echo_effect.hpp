#pragma once

#include <atrium/acoustics.hpp>

#include "device.hpp"
#include "smoothing.hpp"

namespace atrium::sound::audio {

/// An EFX echo that repeats once what is sent to it, at the same level. It serves any number of
/// sources, but has no direction, and no delay beyond 0.207 s. Every call needs a Device::Current.
class EchoEffect {
public:
    /// Measures the gain that makes the echo as loud as a sound from ahead, which differs between
    /// releases of OpenAL Soft. It opens a loopback device of its own.
    [[nodiscard]] static float measure_gain(bool hrtf);
    explicit EchoEffect(float gain);

    [[nodiscard]] static bool can_play(const Echo& echo);
    /// The slot to send to, which is null while there is no echo.
    [[nodiscard]] ALuint slot() const { return delay_ > 0 ? slot_ : AL_EFFECTSLOT_NULL; }
    void update(const Echo& echo, float dt);

private:
    ALuint effect_ = 0;
    ALuint slot_ = 0;
    float gain_;
    /// In seconds, or 0 while it is off.
    float delay_ = 0;
    Smoothed<float> level_{0};
};

} // namespace atrium::sound::audio
