#pragma once

#include <algorithm>
#include <cmath>

#include "colours.hpp"

// A world has no lights of its own. It gets a sun, a sky, and a lamp at the eye for indoors. Their
// colours and strengths are a matter of looks, and model nothing.

namespace atrium::tracer {

[[nodiscard]] inline Vec3 toward_sun()
{
    return {-0.36F, 0.48F, 0.8F};
}

[[nodiscard]] inline Radiance sunlight(const Vec3& normal)
{
    return Radiance{0.95F, 0.86F, 0.7F, 0} * std::max(normal.dot(toward_sun()), 0.0F);
}

/// The sky's light differs from side to side, so that walls can be told apart without shadows.
[[nodiscard]] inline Radiance skylight(const Vec3& normal)
{
    return Radiance{0.5F, 0.5F, 0.52F, 0} + normal.y() * Radiance{0.12F, 0.15F, 0.21F, 0} +
           Radiance{1.1F, 1, 0.8F, 0} * (0.09F * normal.z() - 0.17F * normal.x());
}

/// `slant` is the cosine between a face's normal and the way to the eye.
[[nodiscard]] inline Radiance lamplight(float slant, float distance)
{
    return Radiance{0.55F, 0.5F, 0.42F, 0} * (slant / (1 + distance * distance / 100));
}

[[nodiscard]] inline Radiance haze()
{
    return Radiance{0.62F, 0.71F, 0.8F, 0};
}

/// `height` is the y of a unit direction.
[[nodiscard]] inline Radiance sky(float height)
{
    const Radiance far =
        height > 0 ? Radiance{0.13F, 0.29F, 0.66F, 0} : Radiance{0.16F, 0.19F, 0.23F, 0};
    return haze() + (far - haze()) * std::sqrt(std::abs(height));
}

/// The share of a pixel that the lines of a metre grid cover, on a face. `blur` is the pixel's
/// length there, and the lines fade before they would shimmer.
[[nodiscard]] inline float grid_cover(const Vec3& point, const Vec3& normal, float blur)
{
    // Both are in metres.
    constexpr float half_width = 0.008F;
    constexpr float most_blur = 0.25F;
    if (blur >= most_blur) {
        return 0;
    }
    const auto magnitude = [](Radiance lanes) { return lanes < 0 ? -lanes : lanes; };
    const Radiance place = magnitude(Radiance{point.x(), point.y(), point.z(), 0});
    const Radiance whole = ATRIUM_CONVERT(ATRIUM_CONVERT(place + 0.5F, simd::Int4), Radiance);
    // No lines across the axis that the face looks along.
    const Radiance off = magnitude(Radiance{normal.x(), normal.y(), normal.z(), 0}) < 0.7F
                             ? magnitude(place - whole)
                             : 1;
    const float reach = std::max(half_width, blur / 2);
    const float within = reach + blur / 2 - std::min({off[0], off[1], off[2]});
    if (within <= 0) {
        return 0;
    }
    return std::min(within / blur, 1.0F) * (1 - blur / most_blur) * std::sqrt(half_width / reach);
}

} // namespace atrium::tracer
