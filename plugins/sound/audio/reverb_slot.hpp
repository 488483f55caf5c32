#pragma once

#include "device.hpp"
#include "reverb_model.hpp"

namespace atrium::sound::audio {

/// Everything that is set on an EAX reverb.
struct ReverbSettings {
    Tail tail{};
    Tilt tilt{};
    float reflections_delay_s = 0;
    /// Counted from the reflections.
    float late_delay_s = 0;
    /// Amplitudes, which are clamped to `most_early_gain` and `most_late_gain`.
    float early_gain = 0;
    float late_gain = 0;
    /// Left-handed: x is to the listener's right, y up and z ahead.
    Vec3 pan = Vec3::Zero();

    static constexpr float most_early_gain = AL_EAXREVERB_MAX_REFLECTIONS_GAIN;
    static constexpr float most_late_gain = AL_EAXREVERB_MAX_LATE_REVERB_GAIN;
};

/// An effect slot that plays an EAX reverb, or nothing. Every call needs a Device::Current.
class ReverbSlot {
public:
    ReverbSlot();

    [[nodiscard]] ALuint id() const { return slot_; }

    void play(const ReverbSettings& settings);
    /// Drops the tail, and costs no processor time until the next `play`.
    void clear();

private:
    ALuint effect_ = 0;
    ALuint slot_ = 0;
    bool playing_ = false;
};

} // namespace atrium::sound::audio
