#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace atrium::sound::audio {

/// The length of VoiceTarget::direction that makes a sound `width` degrees wide. OpenAL spreads a
/// sound by its radius over its distance, and Voice makes those two add up to 1.
[[nodiscard]] inline float direction_length(float width)
{
    if (width > 180) {
        return (360 - width) / (540 - width);
    }
    return 1 / (1 + std::sin(width * std::numbers::pi_v<float> / 360));
}

/// The inverse of direction_length.
[[nodiscard]] inline float width_of(float length)
{
    const float radius = std::max(0.0F, 1 - length);
    if (radius > length) {
        return 360 - 180 * length / radius;
    }
    return std::asin(radius / length) * 360 / std::numbers::pi_v<float>;
}

} // namespace atrium::sound::audio
