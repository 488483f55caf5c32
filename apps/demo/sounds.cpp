// Synthesises the demo's sounds, so that it needs no recordings. Most are made by modal synthesis:
// a sum of decaying sine waves for each strike or bubble. Their figures are matters of taste. The
// random numbers are seeded, so the files are the same every time.

#include "sounds.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>
#include <span>
#include <vector>

#include <commands/wav_file.hpp>

namespace atrium::demo {
namespace {

constexpr double rate = cli::wav_rate;
constexpr double two_pi = 2 * std::numbers::pi;

class Random {
public:
    double between(double low, double high)
    {
        return low + (high - low) * static_cast<double>(engine_()) / std::minstd_rand::max();
    }
    /// A random frequency, spread evenly over the octaves.
    double pitch(double low, double high) { return low * std::pow(high / low, between(0, 1)); }

private:
    std::minstd_rand engine_;
};

/// One way in which a struck thing rings.
struct Mode {
    /// Its frequency, as a multiple of the note's.
    double ratio;
    double level;
    /// The time to fall by 60 dB.
    double seconds;
};

/// What runs off the end comes back at the start, so a track loops without a seam.
class Track {
public:
    explicit Track(double seconds) : samples_(static_cast<std::size_t>(seconds * rate)) {}

    /// A dying sine wave. Its pitch rises by the share `rise` as it dies, as a bubble's does.
    void ring(double start, double hertz, double level, double seconds, double rise = 0)
    {
        if (hertz > 16'000) {
            return;
        }
        const double length = seconds * rate;
        const double onset = std::min(0.002 * rate, length / 30);
        const double turn = two_pi * hertz / rate;
        const std::complex<double> bend = std::polar(1.0, turn * rise / length);
        std::complex<double> step = std::polar(std::pow(0.001, 1 / length), turn);
        std::complex<double> wave = level;
        const auto first = static_cast<std::size_t>(start * rate);
        for (std::size_t i = 0; i < static_cast<std::size_t>(1.5 * length); ++i) {
            const double swell = std::min(1.0, static_cast<double>(i) / onset);
            samples_[(first + i) % samples_.size()] += static_cast<float>(swell * wave.imag());
            wave *= step;
            step *= bend;
        }
    }

    void strike(double start, double hertz, double level, std::span<const Mode> modes)
    {
        for (const Mode& mode : modes) {
            ring(start, hertz * mode.ratio, level * mode.level, mode.seconds);
        }
    }

    /// Scales it to a peak 3 dB below full.
    void save(const std::filesystem::path& path)
    {
        const auto [low, high] = std::ranges::minmax(samples_);
        for (float& sample : samples_) {
            sample *= 0.7F / std::max(-low, high);
        }
        cli::WavFile file(path, 1);
        file.write(samples_);
        file.commit();
    }

private:
    std::vector<float> samples_;
};

double hertz_of(int midi_note)
{
    return 440 * std::exp2((midi_note - 69) / 12.0);
}

/// A waltz of sixteen bars in C, on the tines of a steel comb.
Track music_box()
{
    struct Bar {
        std::array<int, 3> tune; ///< 0 lets the last note ring.
        std::array<int, 3> chord;
    };
    constexpr std::array c_major{60, 64, 67};
    constexpr std::array a_minor{57, 64, 69};
    constexpr std::array f_major{53, 60, 69};
    constexpr std::array g_major{55, 62, 71};
    constexpr std::array d_minor{62, 65, 69};
    constexpr auto bars = std::to_array<Bar>({
        {{76, 79, 84}, c_major},
        {{83, 0, 79}, g_major},
        {{81, 84, 88}, a_minor},
        {{84, 0, 0}, f_major},
        {{77, 81, 86}, d_minor},
        {{84, 79, 76}, c_major},
        {{77, 76, 77}, d_minor},
        {{74, 0, 0}, g_major},
        {{76, 79, 84}, c_major},
        {{86, 0, 83}, g_major},
        {{88, 86, 84}, a_minor},
        {{81, 0, 84}, f_major},
        {{79, 84, 76}, c_major},
        {{77, 74, 83}, g_major},
        {{84, 0, 79}, c_major},
        {{72, 0, 0}, c_major},
    });
    constexpr auto tine =
        std::to_array<Mode>({{1, 1, 2.4}, {2, 0.12, 0.9}, {3, 0.05, 0.5}, {6.27, 0.16, 0.3}});
    constexpr double beat = 0.4;
    Track track(beat * 3 * bars.size());
    Random dice;
    double time = 0;
    for (const Bar& bar : bars) {
        for (std::size_t i = 0; i < 3; ++i) {
            if (bar.tune[i] != 0) {
                track.strike(time + dice.between(0, 0.015), hertz_of(bar.tune[i]),
                             dice.between(0.85, 1), tine);
            }
            track.strike(time + dice.between(0, 0.015), hertz_of(bar.chord[i]), i == 0 ? 0.7 : 0.4,
                         tine);
            time += beat;
        }
    }
    return track;
}

/// Falling water is heard as a great many bubbles, most of them small and faint.
Track fountain()
{
    constexpr double seconds = 12;
    Track track(seconds);
    Random dice;
    for (int bubble = 0; bubble < 16'000; ++bubble) {
        const bool large = bubble % 16 == 0;
        const double hertz = large ? dice.pitch(350, 1600) : dice.pitch(700, 9000);
        const double level = std::pow(dice.between(0, 1), 3) * std::pow(700 / hertz, 0.6);
        const double start = dice.between(0, seconds);
        track.ring(start, hertz, large ? level : 0.6 * level, 60 / hertz, dice.between(0.1, 0.7));
    }
    return track;
}

constexpr auto wooden_knock = std::to_array<Mode>(
    {{0.37, 0.5, 0.1}, {1, 1, 0.07}, {1.9, 0.7, 0.05}, {3.3, 0.5, 0.03}, {6.1, 0.3, 0.02}});

Track clock_ticks()
{
    Track track(1.6); // Two beats of the waltz to each tick.
    track.strike(0, 1050, 1, wooden_knock);
    track.strike(0.8, 790, 0.9, wooden_knock);
    return track;
}

/// Hanging tubes, tuned to agree with the waltz. The slow beat comes from a pair of close modes.
Track chimes()
{
    constexpr auto tube = std::to_array<Mode>(
        {{1, 1, 3.5}, {1.003, 0.4, 3.5}, {2.76, 0.45, 1.6}, {5.4, 0.2, 0.7}, {8.93, 0.08, 0.3}});
    constexpr std::array notes{67, 72, 64, 74, 69, 60, 76, 72, 67, 62, 69, 64};
    Track track(1.2 * notes.size());
    Random dice;
    double time = 0;
    for (const int note : notes) {
        track.strike(time, hertz_of(note), dice.between(0.7, 1), tube);
        if (note >= 72) {
            track.strike(time + 0.4, hertz_of(note == 74 ? 79 : note + 12), 0.4, tube);
        }
        time += 1.2;
    }
    return track;
}

/// A two-stroke engine: each firing rings the exhaust pipe, steadily enough to have a pitch.
Track moped()
{
    constexpr auto pipe = std::to_array<Mode>(
        {{1, 1, 0.05}, {2.3, 0.8, 0.03}, {4.4, 0.55, 0.02}, {8.1, 0.3, 0.01}, {15, 0.12, 0.005}});
    constexpr int firings_per_second = 120;
    Track track(1);
    Random dice;
    for (int firing = 0; firing < firings_per_second; ++firing) {
        track.strike(static_cast<double>(firing) / firings_per_second, 240, dice.between(0.85, 1),
                     pipe);
    }
    return track;
}

/// Three sharp strokes, with time for an echo between them.
Track axe()
{
    Track track(3);
    for (const double start : {0.0, 1.1, 2.2}) {
        track.strike(start, 520 + 30 * start, 1, wooden_knock);
        track.strike(start, 1370, 0.5, wooden_knock);
    }
    return track;
}

Track drips()
{
    constexpr int count = 12;
    constexpr double interval = 0.6;
    Track track(count * interval);
    Random dice;
    for (int drip = 0; drip < count; ++drip) {
        track.ring(interval * drip + dice.between(0, 0.1), dice.pitch(600, 1100),
                   dice.between(0.6, 1), 0.16, 0.8);
    }
    return track;
}

Track latch()
{
    Track track(0.5);
    track.strike(0, 620, 0.6, wooden_knock);
    track.strike(0.09, 380, 1, wooden_knock);
    return track;
}

/// A few soft thuds, and a trickle of smaller and smaller pieces.
Track rubble()
{
    Track track(3);
    Random dice;
    for (int piece = 0; piece < 260; ++piece) {
        const double start = 2.2 * std::pow(dice.between(0, 1), 2);
        const double hertz = piece % 8 == 0 ? dice.pitch(70, 200) : dice.pitch(200, 1800);
        track.strike(start, hertz, std::exp(-1.3 * start) * std::pow(100 / hertz, 0.6),
                     wooden_knock);
    }
    return track;
}

/// Lower and fuller than the fountain.
Track river()
{
    constexpr double seconds = 11;
    Track track(seconds);
    Random dice;
    for (int bubble = 0; bubble < 14'000; ++bubble) {
        const double hertz = bubble % 3 == 0 ? dice.pitch(150, 900) : dice.pitch(600, 7000);
        const double level = std::pow(dice.between(0.2, 1), 2) * std::pow(300 / hertz, 0.5);
        const double start = dice.between(0, seconds);
        track.ring(start, hertz, level, 25 / hertz, dice.between(0, 0.4));
    }
    return track;
}

/// Trills of short whistles that rise or fall.
Track birds()
{
    constexpr double seconds = 23;
    Track track(seconds);
    Random dice;
    for (int call = 0; call < 22; ++call) {
        const double start = dice.between(0, seconds);
        const double hertz = dice.pitch(2000, 4800);
        const double pace = dice.pitch(0.07, 0.24);
        const double bend = dice.between(-0.5, 0.8);
        const double level = dice.between(0.3, 1);
        for (int note = 0; note < 3 + call % 5; ++note) {
            track.ring(start + note * pace, hertz * (1 - 0.02 * note), level, 1.6 * pace, bend);
        }
    }
    return track;
}

/// Crackles over a low roar.
Track fire()
{
    constexpr double seconds = 7;
    Track track(seconds);
    Random dice;
    for (int i = 0; i < 3000; ++i) {
        const bool roars = i % 3 == 0;
        const double start = dice.between(0, seconds);
        const double hertz = roars ? dice.pitch(60, 400) : dice.pitch(900, 8000);
        track.ring(start, hertz, roars ? 0.08 : std::pow(dice.between(0, 1), 12), 6 / hertz);
    }
    return track;
}

} // namespace

void write_sounds(const std::filesystem::path& folder)
{
    music_box().save(folder / "music_box.wav");
    fountain().save(folder / "fountain.wav");
    clock_ticks().save(folder / "clock.wav");
    chimes().save(folder / "chimes.wav");
    moped().save(folder / "moped.wav");
    axe().save(folder / "axe.wav");
    drips().save(folder / "tap.wav");
    latch().save(folder / "latch.wav");
    rubble().save(folder / "rubble.wav");
    river().save(folder / "river.wav");
    birds().save(folder / "birds.wav");
    fire().save(folder / "fire.wav");
}

} // namespace atrium::demo
