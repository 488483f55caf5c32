#pragma once

#include "reverb_model.hpp"

namespace atrium::audio {

/// Plays pulses through the loaded OpenAL's reverb, on a stereo loopback device of its own. The
/// answer is kept for later calls. Thread: any.
[[nodiscard]] ReverbModel measure_reverb(int sample_rate, bool hrtf);

} // namespace atrium::audio
