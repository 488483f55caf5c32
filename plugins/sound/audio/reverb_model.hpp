#pragma once

#include <atrium/material.hpp>
#include <atrium/math.hpp>

namespace atrium::sound::audio {

/// The reference frequencies of the effect's shelves, for decay and for gain alike. Beyond its
/// reference, a shelf goes on to twice its setting in dB. The bass shelf levels out before 250 Hz,
/// so that the deepest notes do not boom. The treble shelf goes on falling beyond 5 kHz, as the
/// air's absorption does.
inline constexpr float bass_shelf_hertz = 500;
inline constexpr float treble_shelf_hertz = 5000;

/// The range of the size, a factor on the length of the effect's delay lines. The effect's
/// `DENSITY` is the cube of the size over the largest size.
inline constexpr float smallest_reverb_size = 5;
inline constexpr float largest_reverb_size = 50;
/// How long sound takes to pass once through delay lines of size 1.
inline constexpr float reverb_pass_s = 3.16e-3F;

/// The settings that shape the effect's tail.
struct Tail {
    float size = smallest_reverb_size;
    float decay_s = 1;
    /// The decay times at the two shelves, over `decay_s`.
    float bass_ratio = 1;
    float treble_ratio = 1;

    /// What 1 kHz loses in one pass through the lines.
    [[nodiscard]] float pass_db() const { return 60 * reverb_pass_s * size / decay_s; }
};

/// The effect's input shelves, and the gain that restores what they take from 1 kHz, as amplitudes.
struct Tilt {
    float bass = 1;
    float treble = 1;
    float gain = 1;
};

/// The shelves that come nearest to making the bass and the treble lose this much more than 1 kHz.
[[nodiscard]] Tilt fit_tilt(float bass_db, float treble_db);

/// What OpenAL Soft's EAX reverb makes of its settings. The fields differ from release to release,
/// and with the sample rate and HRTF, so `measure_reverb` finds them.
struct ReverbModel {
    /// The level at 1 kHz of the reflections or of the tail, with every gain at 1, against a sound
    /// from ahead.
    struct Level {
        float db = 0;
        /// How many passes through the lines it has decayed by before it is first heard.
        float passes = 0;
    };

    /// A pan mixes the diffuse part down and a plane wave in, so energy is quadratic in it.
    struct PanResponse {
        /// A longer pan sounds no further to the side. The terms below take this as their unit.
        float longest = 1;
        float by_length = 0;
        Vec3 linear = Vec3::Zero();
        Vec3 square = Vec3::Zero();
        float up_ahead = 0;

        /// The energy of both channels together, against that with no pan.
        [[nodiscard]] float energy(const Vec3& pan) const;
    };

    Level early;
    Level late;
    PanResponse panning;
    /// What the lines' interpolation takes from 5 kHz in each pass, from release 1.24 on.
    float treble_leak_db = 0;
    /// Whether a ringing tail takes up a new decay. From release 1.23 on it does not: the old tail
    /// rings on separately, where no gain or pan reaches it, and may be cut short.
    bool decay_glides = true;

    /// The settings whose octave bands come nearest to these decay times.
    [[nodiscard]] Tail fit_tail(float size, const Bands& decay_s) const;
    /// The levels that these settings give the reflections and the tail, with every gain at 1.
    [[nodiscard]] float early_db(const Tail& tail) const;
    [[nodiscard]] float late_db(const Tail& tail) const;
};

/// Calibrates the model by playing pulses through the loaded OpenAL's reverb, on a stereo loopback
/// device of its own. The answer is kept for later calls. Thread: any.
[[nodiscard]] ReverbModel measure_reverb(int sample_rate, bool hrtf);

} // namespace atrium::sound::audio
