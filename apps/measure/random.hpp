#pragma once

#include <random>

#include <atrium/math.hpp>

namespace atrium::measure {

/// Seeded random numbers, directions and rotations.
class Random {
public:
    explicit Random(unsigned seed) : engine_(seed) {}

    float between(float low, float high)
    {
        return std::uniform_real_distribution(low, high)(engine_);
    }
    std::uint32_t below(std::size_t count) { return static_cast<std::uint32_t>(engine_() % count); }
    float normal() { return normal_(engine_); }

    Vec3 within(const Box& box)
    {
        return box.min() +
               box.sizes().cwiseProduct(Vec3{between(0, 1), between(0, 1), between(0, 1)});
    }
    Vec3 direction() { return Vec3{normal(), normal(), normal()}.normalized(); }
    /// A horizontal direction.
    Vec3 heading() { return Vec3{normal(), 0, normal()}.normalized(); }
    Rotation rotation() { return Rotation{normal(), normal(), normal(), normal()}.normalized(); }

private:
    std::mt19937 engine_;
    std::normal_distribution<float> normal_;
};

} // namespace atrium::measure
