#pragma once

#include <atrium/acoustics.hpp>

#include "device.hpp"
#include "smoothing.hpp"

namespace atrium::audio {

/// An EFX echo that repeats once what is sent to it, at the same level. It serves any number of
/// sources, but has no direction, and no delay beyond 0.207 s. Every call needs a Device::Current.
class EchoEffect {
public:
    /// What makes the loaded OpenAL's echo as loud as a sound from ahead. Releases differ.
    [[nodiscard]] static float measure_gain(bool hrtf);
    explicit EchoEffect(float gain);

    [[nodiscard]] static bool can_play(const Echo& echo);
    /// Null while it plays no echo.
    [[nodiscard]] ALuint slot() const { return delay_ > 0 ? slot_ : AL_EFFECTSLOT_NULL; }
    void follow(const Echo& echo, float dt);

private:
    ALuint effect_ = 0;
    ALuint slot_ = 0;
    float gain_;
    /// 0 while it is off.
    float delay_ = 0;
    Smoothed<float> level_{0};
};

} // namespace atrium::audio
