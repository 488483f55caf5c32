#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>

#include <atrium/math.hpp>

namespace atrium::sound::acoustics {

inline constexpr float pi = std::numbers::pi_v<float>;

/// Maps the unit square onto the unit sphere, preserving area.
[[nodiscard]] inline Vec3 on_sphere(float height, float turns)
{
    const float y = 1 - 2 * height;
    const float radius = std::sqrt(1 - y * y);
    return {radius * std::cos(2 * pi * turns), y, radius * std::sin(2 * pi * turns)};
}

/// One of `count` nearly evenly spread directions, on a Fibonacci spiral.
[[nodiscard]] inline Vec3 fibonacci_direction(std::size_t index, std::size_t count)
{
    return on_sphere(
        (static_cast<float>(index) + 0.5F) / static_cast<float>(count),
        static_cast<float>(std::fmod(static_cast<double>(index) * std::numbers::phi, 1.0)));
}

} // namespace atrium::sound::acoustics
