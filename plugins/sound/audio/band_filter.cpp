#include "band_filter.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

#include "smoothing.hpp"

namespace atrium::audio {
namespace {

/// A treble shelf this deep is a low-pass filter at 280 Hz.
constexpr float bass_shelf = 0.003F;
/// Less bass than this is not worth playing the sound twice for.
constexpr float least_bass_lift_db = 1;

// How far the filters' slopes can take a band from 1 kHz.
constexpr float most_bass_lift_db = 18;
constexpr float most_bass_cut_db = 22;
constexpr float most_treble_cut_db = 26;
/// A deeper shelf would cut 1 kHz as much as its own band.
constexpr float deepest_shelf_db = -31;

/// OpenAL's second-order treble shelf, at `ratio` times the frequency where it gives `gain`.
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
        sum += filter.gain * shelf(filter.high, hertz / band_hertz[2]) *
               std::conj(shelf(filter.low, band_hertz[0] / hertz));
    }
    return 10 * std::log10(std::norm(sum));
}

} // namespace

FilterPair fit_filters(const Bands& loss_db)
{
    // Nothing lifts the treble above 1 kHz, so those two share the error.
    const float mid_db = -std::min(loss_db[1], (loss_db[1] + loss_db[2]) / 2);
    const float wanted_bass_db =
        std::clamp(-loss_db[0] - mid_db, -most_bass_cut_db, most_bass_lift_db);
    const float wanted_treble_db = std::clamp(-loss_db[2] - mid_db, -most_treble_cut_db, 0.0F);
    const float highest_bass_db = wanted_bass_db < least_bass_lift_db ? 0 : 30;

    FilterPair filters;
    float bass_db = 0;
    float treble_db = 0;
    float at_mid = 0;
    // Each control mainly moves its own band, so correcting each by that band's error converges.
    for (int round = 0; round < 24; ++round) {
        filters = {{{.low = std::min(amplitude(bass_db), 1.0F), .high = amplitude(treble_db)},
                    {.gain = std::max(amplitude(bass_db) - 1, 0.0F), .high = bass_shelf}}};
        at_mid = response_db(filters, band_hertz[1]);
        const float bass_error = response_db(filters, band_hertz[0]) - at_mid - wanted_bass_db;
        const float treble_error = response_db(filters, band_hertz[2]) - at_mid - wanted_treble_db;
        bass_db = std::clamp(bass_db - 0.7F * bass_error, deepest_shelf_db, highest_bass_db);
        treble_db = std::clamp(treble_db - 0.7F * treble_error, deepest_shelf_db, 0.0F);
    }

    // Where the slopes fall short, the error goes to the quieter bands.
    const float level_db = std::max(mid_db, -loss_db[0] - most_bass_lift_db);
    for (BandFilter& filter : filters) {
        filter.gain *= amplitude(level_db - at_mid);
    }
    return filters;
}

} // namespace atrium::audio
