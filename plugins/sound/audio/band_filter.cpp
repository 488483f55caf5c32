// Fits OpenAL's shelf filters to a loss in three bands.
//
// The shelves are wide, so each also changes the bands next to its own, and there is no closed form
// for their settings. This file models their complex response, and finds the settings by damped
// fixed-point iteration. It runs on the mixer's thread, whenever a voice starts.

#include "band_filter.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include <sound/spectrum.hpp>

namespace atrium::sound::audio {
namespace {

/// An amplitude. A treble shelf this deep acts as a low-pass filter at 280 Hz.
constexpr float bass_shelf = 0.003F;
/// Less bass than this is not worth playing the sound twice for.
constexpr float least_bass_lift_db = 1;

// The furthest that the filters' slopes can take a band from the level at 1 kHz.
constexpr float most_bass_lift_db = 18;
constexpr float most_bass_cut_db = 22;
constexpr float most_treble_cut_db = 26;
/// A deeper shelf would cut 1 kHz as much as its own band.
constexpr float deepest_shelf_db = -31;
/// The most gain that the iteration may give the bass layer, so that it cannot run away.
constexpr float loudest_bass_layer_db = 30;

// The iteration corrects this share of the error in each round. Less than all of it avoids
// overshooting where the two controls affect each other's band, but takes more rounds.
constexpr float filter_fit_damping = 0.7F;
constexpr int filter_fit_rounds = 24;

/// The response of OpenAL's second-order treble shelf, at `ratio` times the frequency where it
/// gives `gain`.
std::complex<float> shelf(float gain, float ratio)
{
    const float damping = std::sqrt(2 * gain) * ratio;
    return gain * std::complex(1 - gain * ratio * ratio, damping) /
           std::complex(gain - ratio * ratio, damping);
}

float response_db(const FilterPair& filters, float hertz)
{
    std::complex<float> sum = 0;
    for (const BandFilter& filter : filters) {
        sum += filter.gain * shelf(filter.high, hertz / band_hertz[sound::high_band]) *
               std::conj(shelf(filter.low, band_hertz[sound::low_band] / hertz));
    }
    return sound::db_from_energy(std::norm(sum));
}

/// The bilinear transform of `shelf`. With a `side` of -1 it is mirrored, into a bass shelf.
Biquad digital_shelf(double gain, double hertz, int sample_rate, double side)
{
    constexpr double below_nyquist = 0.49;
    const double warped =
        std::pow(std::tan(std::numbers::pi * std::min(hertz / sample_rate, below_nyquist)), side);
    const double square = warped * warped;
    const double damping = std::sqrt(2 * gain) * warped;
    const double a0 = gain * square + damping + 1;
    const auto scaled = [&](double value) { return static_cast<float>(value / a0); };
    return {scaled(gain * (square + damping + gain)), scaled(side * 2 * gain * (square - gain)),
            scaled(gain * (square - damping + gain)), scaled(side * 2 * (gain * square - 1)),
            scaled(gain * square - damping + 1)};
}

} // namespace

Biquad low_shelf(float gain, int sample_rate)
{
    return digital_shelf(gain, band_hertz[sound::low_band], sample_rate, -1);
}

Biquad high_shelf(float gain, int sample_rate)
{
    return digital_shelf(gain, band_hertz[sound::high_band], sample_rate, 1);
}

FilterPair fit_filters(const Bands& loss_db)
{
    // No filter can make 5 kHz louder than 1 kHz. If that is asked for, both get their mean.
    const float mid_db = -std::min(loss_db[sound::mid_band],
                                   (loss_db[sound::mid_band] + loss_db[sound::high_band]) / 2);
    const float wanted_bass_db =
        std::clamp(-loss_db[sound::low_band] - mid_db, -most_bass_cut_db, most_bass_lift_db);
    const float wanted_treble_db =
        std::clamp(-loss_db[sound::high_band] - mid_db, -most_treble_cut_db, 0.0F);
    const float highest_bass_db = wanted_bass_db < least_bass_lift_db ? 0 : loudest_bass_layer_db;

    FilterPair filters;
    float bass_db = 0;
    float treble_db = 0;
    float at_mid = 0;
    // Each control mainly moves its own band, so correcting each by that band's error converges.
    for (int round = 0; round < filter_fit_rounds; ++round) {
        filters = {
            {{.low = std::min(sound::amplitude_from_db(bass_db), 1.0F),
              .high = sound::amplitude_from_db(treble_db)},
             {.gain = std::max(sound::amplitude_from_db(bass_db) - 1, 0.0F), .high = bass_shelf}}};
        at_mid = response_db(filters, band_hertz[sound::mid_band]);
        const float bass_error =
            response_db(filters, band_hertz[sound::low_band]) - at_mid - wanted_bass_db;
        const float treble_error =
            response_db(filters, band_hertz[sound::high_band]) - at_mid - wanted_treble_db;
        bass_db = std::clamp(bass_db - filter_fit_damping * bass_error, deepest_shelf_db,
                             highest_bass_db);
        treble_db =
            std::clamp(treble_db - filter_fit_damping * treble_error, deepest_shelf_db, 0.0F);
    }

    // Where the slopes fall short, the error goes to the quieter bands.
    const float level_db = std::max(mid_db, -loss_db[sound::low_band] - most_bass_lift_db);
    for (BandFilter& filter : filters) {
        filter.gain *= sound::amplitude_from_db(level_db - at_mid);
    }
    return filters;
}

} // namespace atrium::sound::audio
