#pragma once

#include <atrium/material.hpp>
#include <atrium/math.hpp>

namespace atrium::audio {

/// Where the effect's shelves are set, for decay and for gain alike. A shelf goes on to twice its
/// figure in dB. The bass one gets there before 250 Hz, so that the deepest notes do not boom; the
/// treble one goes on steepening, as the air's absorption does.
inline constexpr float bass_shelf_hertz = 500;
inline constexpr float treble_shelf_hertz = 5000;

/// The length of the effect's delay lines, of which `DENSITY` is the cube over that of the largest.
inline constexpr float smallest_reverb_size = 5;
inline constexpr float largest_reverb_size = 50;
/// How long sound takes to pass once through lines of size 1.
inline constexpr float reverb_pass_s = 3.16e-3F;

/// The settings that shape the effect's tail.
struct Tail {
    float size = smallest_reverb_size;
    float decay_s = 1;
    float bass_ratio = 1;
    float treble_ratio = 1;

    /// What 1 kHz loses in one pass through the lines.
    [[nodiscard]] float pass_db() const { return 60 * reverb_pass_s * size / decay_s; }
};

/// The effect's input shelves, and the gain that makes good what they take from 1 kHz.
struct Tilt {
    float bass = 1;
    float treble = 1;
    float gain = 1;
};

/// As near as shelves that only cut come to losing this much more than 1 kHz does.
[[nodiscard]] Tilt fit_tilt(float bass_db, float treble_db);

/// What OpenAL Soft's EAX reverb makes of its settings. The fields differ from release to release,
/// and with the sample rate and HRTF, so `measure_reverb` finds them.
struct ReverbModel {
    /// With every gain at 1, how much louder than a sound from ahead a part is, at 1 kHz.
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

        /// Of both channels, against no pan.
        [[nodiscard]] float energy(const Vec3& pan) const;
    };

    Level early;
    Level late;
    PanResponse panning;
    /// What the lines' interpolation takes from 5 kHz in each pass, from release 1.24 on.
    float treble_leak_db = 0;
    /// Whether a ringing tail takes up a new decay. From release 1.23 on it is set aside instead,
    /// where no gain or pan reaches it, and may be cut short.
    bool decay_glides = true;

    /// The settings whose octave bands come nearest to these decay times.
    [[nodiscard]] Tail fit_tail(float size, const Bands& decay_s) const;
    [[nodiscard]] float early_db(const Tail& tail) const;
    [[nodiscard]] float late_db(const Tail& tail) const;
};

} // namespace atrium::audio
