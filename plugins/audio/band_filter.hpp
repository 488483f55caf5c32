#pragma once

#include <atrium/material.hpp>

namespace atrium::audio {

/// What OpenAL's band-pass filter can do: a gain, and two shelves that only cut. A shelf's figure
/// is its gain at 250 Hz or at 5 kHz. None is above 0.
struct BandFilter {
    float gain_db = 0;
    float low_db = 0;
    float high_db = 0;
};

/// The filter whose response is nearest to these losses.
[[nodiscard]] BandFilter fit_filter(const Bands& loss_db);

} // namespace atrium::audio
