#include "band_filter.hpp"

#include <algorithm>
#include <cmath>

#include "smoothing.hpp"

namespace atrium::audio {
namespace {

constexpr float deepest_shelf_db = -60;

/// The response of a second-order shelf in a band that it should pass, `ratio` times in frequency
/// from the one where it gives `shelf_db`.
float spill_db(float shelf_db, float ratio)
{
    const float power = amplitude(2 * shelf_db);
    const float fourth = 1 / (ratio * ratio * ratio * ratio);
    return 10 * std::log10(power * (1 + power * fourth) / (power + fourth));
}

} // namespace

BandFilter fit_filter(const Bands& loss_db)
{
    const auto [low, mid, high] = loss_db;
    // Making up for much spill would only call for deeper shelves, and raise a hump between them.
    const float highest_gain_db = std::min(0.0F, 3 - std::min({low, mid, high}));
    BandFilter filter;
    // Each round fits the gain and the shelves as if what they spill into other bands were fixed.
    for (int round = 0; round < 6; ++round) {
        const float wanted_low = -low - spill_db(filter.high_db, band_hertz[2] / band_hertz[0]);
        const float wanted_high = -high - spill_db(filter.low_db, band_hertz[2] / band_hertz[0]);
        const float wanted_mid = -mid - spill_db(filter.low_db, band_hertz[1] / band_hertz[0]) -
                                 spill_db(filter.high_db, band_hertz[2] / band_hertz[1]);
        // A shelf cannot lift a band above the middle one, so those two share the error.
        const float loudest = std::max({wanted_low, wanted_mid, wanted_high});
        filter.gain_db = std::min((wanted_mid + loudest) / 2, highest_gain_db);
        filter.low_db = std::clamp(wanted_low - filter.gain_db, deepest_shelf_db, 0.0F);
        filter.high_db = std::clamp(wanted_high - filter.gain_db, deepest_shelf_db, 0.0F);
    }
    return filter;
}

} // namespace atrium::audio
