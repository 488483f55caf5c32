#pragma once

#include <array>

#include <atrium/material.hpp>

namespace atrium::sound::audio {

/// The settings of one of OpenAL's band-pass filters, as amplitudes: a gain, and two shelves that
/// only cut. `low` is the gain at 250 Hz, and `high` the gain at 5 kHz.
struct BandFilter {
    float gain = 1;
    float low = 1;
    float high = 1;
};

/// Nearly every wall leaves 1 kHz quieter than 250 Hz, which neither shelf can do. A sound is
/// therefore played twice: through the first filter, and through the second, a low-pass that adds
/// bass. Where no bass has to be added, the second has a gain of 0 and is not played.
using FilterPair = std::array<BandFilter, 2>;

/// The coefficients b0, b1, b2, a1 and a2 of a second-order filter.
using Biquad = std::array<float, 5>;

/// The shelves that OpenAL makes of a filter's `low` and `high`.
[[nodiscard]] Biquad low_shelf(float gain, int sample_rate);
[[nodiscard]] Biquad high_shelf(float gain, int sample_rate);

/// The pair whose summed response is nearest to these losses.
[[nodiscard]] FilterPair fit_filters(const Bands& loss_db);

} // namespace atrium::sound::audio
