#pragma once

#include <atrium/material.hpp>

namespace atrium::audio {

/// The settings of one of OpenAL's band-pass filters, as amplitudes: a gain, and two shelves that
/// only cut. A shelf's figure is its gain at 250 Hz or at 5 kHz.
struct BandFilter {
    float gain = 1;
    float low = 1;
    float high = 1;
};

/// No shelf parts 250 Hz from a quieter 1 kHz, as nearly every wall does. So a sound may be played
/// twice: through the first filter, and through the second, which adds bass or has no gain.
using FilterPair = std::array<BandFilter, 2>;

/// The pair whose summed response is nearest to these losses.
[[nodiscard]] FilterPair fit_filters(const Bands& loss_db);

} // namespace atrium::audio
