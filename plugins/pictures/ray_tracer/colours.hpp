#pragma once

#include <string>

#include <atrium/highlight.hpp>
#include <atrium/toolkit/detail/simd.hpp>

namespace atrium::tracer {

/// Linear red, green and blue, and a spare lane. It is not one of Eigen's arrays, because those are
/// put together through memory, which cost a third of a frame's time.
using Radiance = simd::Float4;

// These take a screen's gamma to be 2, which is near enough to sRGB's curve and far cheaper.

[[nodiscard]] inline Radiance radiance_of(Rgb colour)
{
    const simd::Int4 bytes =
        (simd::Int4{} + static_cast<std::int32_t>(colour)) >> simd::Int4{16, 8, 0, 24} & 255;
    const Radiance shares = ATRIUM_CONVERT(bytes, Radiance) / 255;
    return shares * shares;
}

[[nodiscard]] inline Rgb to_rgb(Radiance light)
{
    Radiance roots = light < 1 ? light : 1;
    Eigen::Map<Eigen::Array4f> lanes(reinterpret_cast<float*>(&roots));
    lanes = lanes.sqrt();
    const simd::Int4 bytes = ATRIUM_CONVERT(roots * 255 + 0.5F, simd::Int4);
    return bytes[0] * 65536 + bytes[1] * 256 + bytes[2];
}

/// What a material does to light.
struct Appearance {
    Radiance albedo;
    /// The share of light that it reflects when seen head on, and the share that it lets through.
    float mirror = 0;
    float clear = 0;
};

/// A material says only what it does to sound, so its look is guessed from the words in its name.
[[nodiscard]] Appearance appearance_of(const std::string& material);

/// Numbers that are near one another get hues that are far apart.
[[nodiscard]] Radiance distinct_colour(std::uint32_t number);

/// From dark blue for none, through red, to white; on a logarithmic scale.
[[nodiscard]] Radiance heat_colour(std::uint64_t nodes);

} // namespace atrium::tracer
