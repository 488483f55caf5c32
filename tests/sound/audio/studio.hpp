#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include <atrium/audio.hpp>

#include "sound/acoustics/scenes.hpp"
#include "support/errors.hpp"

namespace atrium::testing {

inline constexpr int rate = 48000;
using Samples = std::vector<float>;

inline double radians_per_sample(double hertz, int sample_rate = rate)
{
    return 2 * std::numbers::pi * hertz / sample_rate;
}

/// One second, which loops without a seam.
inline Samples tones(std::initializer_list<float> pitches, int sample_rate = rate)
{
    Samples samples(sample_rate);
    for (const float hertz : pitches) {
        for (int n = 0; n < sample_rate; ++n) {
            samples[n] += 0.25 * std::sin(radians_per_sample(hertz, sample_rate) * n);
        }
    }
    return samples;
}

inline Samples noise(double seconds)
{
    std::mt19937 random(1);
    Samples samples(std::lround(seconds * rate));
    std::ranges::generate(samples,
                          [&] { return std::uniform_real_distribution(-0.25F, 0.25F)(random); });
    return samples;
}

/// A 16-bit WAV file's bytes.
inline std::string wav(const Samples& samples, int sample_rate, int channels, std::size_t count)
{
    std::string bytes;
    const auto put = [&](std::size_t value, int size) {
        for (int i = 0; i < size; ++i) {
            bytes += static_cast<char>(value >> (8 * i));
        }
    };
    bytes += "RIFF";
    put(36 + 2 * count, 4);
    bytes += "WAVEfmt ";
    put(16, 4);
    put(1, 2);
    put(channels, 2);
    put(sample_rate, 4);
    put(2 * channels * sample_rate, 4);
    put(2 * channels, 2);
    put(16, 2);
    bytes += "data";
    put(2 * count, 4);
    for (const float sample : samples) {
        put(std::lround(sample * 32768), 2);
    }
    return bytes;
}

/// Interleaved stereo, and ways to measure it.
struct Recording {
    Samples samples;

    Recording& operator+=(const Recording& more)
    {
        samples.insert(samples.end(), more.samples.begin(), more.samples.end());
        return *this;
    }

    [[nodiscard]] Recording from(double seconds) const
    {
        return {{samples.begin() + 2 * std::lround(seconds * rate), samples.end()}};
    }

    [[nodiscard]] Recording between(double start, double end) const
    {
        return {{samples.begin() + 2 * std::lround(start * rate),
                 samples.begin() + 2 * std::lround(end * rate)}};
    }

    [[nodiscard]] double peak_seconds() const
    {
        const auto loudest =
            std::ranges::max_element(samples, {}, [](float s) { return std::abs(s); });
        return static_cast<double>(loudest - samples.begin()) / (2 * rate);
    }

    [[nodiscard]] float peak() const
    {
        return std::abs(std::ranges::max(samples, {}, [](float s) { return std::abs(s); }));
    }

    [[nodiscard]] double energy_db(std::size_t first = 0, std::size_t stride = 1) const
    {
        double sum = 1e-30;
        for (std::size_t i = first; i < samples.size(); i += stride) {
            sum += static_cast<double>(samples[i]) * samples[i];
        }
        return 10 * std::log10(sum);
    }

    [[nodiscard]] double left_over_right_db() const { return energy_db(0, 2) - energy_db(1, 2); }

    /// The power of one frequency in both ears.
    [[nodiscard]] double db_at(double hertz) const
    {
        std::array<std::complex<double>, 2> sums{};
        for (std::size_t i = 0; i < samples.size(); ++i) {
            const std::size_t frame = i / 2;
            sums[i % 2] += std::polar(1.0, radians_per_sample(hertz) * frame) * (1.0 * samples[i]);
        }
        return 10 * std::log10(std::norm(sums[0]) + std::norm(sums[1]) + 1e-30) -
               20 * std::log10(samples.size());
    }

    /// Through three passes of a filter an octave wide.
    [[nodiscard]] Recording octave(double hertz) const
    {
        const double width = std::sin(radians_per_sample(hertz)) / (2 * std::numbers::sqrt2);
        const double turn = 2 * std::cos(radians_per_sample(hertz));
        Samples out = samples;
        for (int pass = 0; pass < 3; ++pass) {
            const Samples in = out;
            std::fill_n(out.begin(), 4, 0);
            for (std::size_t i = 4; i < in.size(); ++i) {
                out[i] =
                    (width * (in[i] - in[i - 4]) + turn * out[i - 2] - (1 - width) * out[i - 4]) /
                    (1 + width);
            }
        }
        return {out};
    }

    /// The highest treble against the whole peak. A 250 Hz tone has none unless it clicks.
    [[nodiscard]] double click_db() const
    {
        return 20 * std::log10(octave(5000).from(0.02).peak() / peak());
    }

    /// Seconds per 60 dB, from where the energy still to come passes -5 and -30 dB.
    [[nodiscard]] double decay_s() const
    {
        const double total = std::pow(10, energy_db() / 10);
        double to_come = 1;
        std::size_t between = 0;
        for (const double sample : samples) {
            to_come -= sample * sample / total;
            between += to_come > 0.001 && to_come < 0.3162 ? 1 : 0;
        }
        return 60.0 / 25 * between / (2 * rate);
    }
};

/// A world that renders through the loopback device, with some sounds defined.
struct Studio {
    explicit Studio(std::string_view settings = "{reverb: false}")
        : world(config_with("audio", Value::parse(settings, "settings")))
    {
        audio.open_loopback();
        audio.define("hum", tones({250}), rate);
        audio.define("whistle", tones({1000}), rate);
        audio.define("chord", tones({250, 1000, 5000}), rate);
        audio.define("hiss", noise(1), rate);
    }

    Recording record(double seconds)
    {
        Recording recording{Samples(2 * std::lround(seconds * rate))};
        audio.mix(recording.samples);
        return recording;
    }

    void build()
    {
        world.build();
        world.settle();
    }

    /// A fifth of a second, once every change has been smoothed away.
    Recording settled()
    {
        build();
        return record(0.6).from(0.4);
    }

    /// One sample at full scale, 10 ms into its sound.
    SourceId click(const Vec3& position)
    {
        Samples impulse(1000);
        impulse[rate / 100] = 1;
        audio.define("click", impulse, rate);
        return audio.play({.sound = "click", .position = position});
    }

    SourceId loop(const char* sound, const Vec3& position, float gain_db = 0)
    {
        return audio.play({.sound = sound, .position = position, .loop = true, .gain_db = gain_db});
    }

    World world;
    Audio& audio = world.service<Audio>();
};

} // namespace atrium::testing
