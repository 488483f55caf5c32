#pragma once

#include <cmath>
#include <numbers>
#include <random>
#include <span>

#include <atrium/ambience.hpp>

// Generated sound fields, and the exact sum over their pixels that emitters are checked against.
// The tests and the benchmark share them.

namespace atrium::peers {

enum class Landscape : std::uint8_t { river, coast, woods };
inline constexpr std::array landscape_names{"a winding river", "a coast", "scattered woods"};

/// Paints a square map of `side` pixels, which must be at least 256. Bends and woods measure the
/// same number of pixels on a map of any size.
inline Raster paint_landscape(Landscape landscape, int side)
{
    Raster map{side, side, std::vector<float>(static_cast<std::size_t>(side) * side)};
    std::vector<float> waves(side);
    std::vector<float> others(side);
    for (int i = 0; i < side; ++i) {
        const auto x = static_cast<float>(i);
        waves[i] = 0.7F * std::sin(x / 37) + 0.3F * std::sin(x / 13 + 1);
        others[i] = 0.6F * std::sin(x / 19 + 2) + 0.4F * std::sin(x / 47);
    }
    // The woods repeat, so that a map of any size is as thickly wooded.
    const auto is_wood = [&](int x, int z) {
        return waves[x] * others[z] + 0.5F * others[(x + z) / 2] > 0.2F;
    };
    std::minstd_rand random(1);
    for (int z = 0; z < side; ++z) {
        for (int x = 0; x < side; ++x) {
            const float inland = static_cast<float>(2 * z - side) / 2 - 45 * waves[x];
            float& strength = map.values[static_cast<std::size_t>(z) * side + x];
            if (landscape == Landscape::river) {
                strength = std::clamp(3.5F + others[x] - std::abs(inland), 0.0F, 1.0F);
            } else if (landscape == Landscape::coast) {
                // Surf, and the sea beyond it.
                strength = inland < 0 ? 0.1F + 0.9F * std::exp(inland / 12) : 0;
            } else if (is_wood(x % 256, z % 256)) {
                strength = std::uniform_real_distribution(0.4F, 1.0F)(random);
            }
        }
    }
    return map;
}

/// What is heard in total: the energy relative to a source at 1 m, and the sum of each part's
/// energy times the unit vector toward it.
struct HeardSum {
    double energy = 0;
    Eigen::Vector3d pull = Eigen::Vector3d::Zero();

    void add(const Vec3& way, float area)
    {
        const float inverse = 1 / way.squaredNorm();
        const float part = area / SoundFields::area_of_a_source * inverse;
        energy += part;
        pull += (way * (part * std::sqrt(inverse))).cast<double>();
    }
    [[nodiscard]] double level_db() const { return 10 * std::log10(energy); }
    /// The angle between the two directions, as seen from above.
    [[nodiscard]] double degrees_from(const HeardSum& other) const
    {
        const double turn =
            std::atan2(pull.z(), pull.x()) - std::atan2(other.pull.z(), other.pull.x());
        return std::abs(std::remainder(turn * 180 / std::numbers::pi, 360));
    }
};

/// Sums every pixel of a map that lies at y = 0, starts at the origin, and has pixels of 1 m. It
/// takes four pixels at a time, and skips those that are blank.
inline HeardSum sum_of_pixels(const Raster& map, const Vec3& ear)
{
    HeardSum sum;
    for (int z = 0; z < map.rows; ++z) {
        const float down = static_cast<float>(z) + 0.5F - ear.z();
        const float* row = &map.values[static_cast<std::size_t>(z) * map.columns];
        Eigen::Array4f across = Eigen::Array4f(0.5F, 1.5F, 2.5F, 3.5F) - ear.x();
        Eigen::Array4f energy = Eigen::Array4f::Zero();
        Eigen::Array4f per_metre = energy;
        Eigen::Array4f pull = energy;
        for (int x = 0; x + 4 <= map.columns; x += 4, across += 4) {
            if (const Eigen::Array4f strength(row + x); strength.maxCoeff() > 0) {
                const Eigen::Array4f nearness =
                    (across.square() + (down * down + ear.y() * ear.y())).rsqrt();
                const Eigen::Array4f part = strength * nearness.square();
                energy += part;
                per_metre += part * nearness;
                pull += part * nearness * across;
            }
        }
        sum.energy += energy.sum() / SoundFields::area_of_a_source;
        sum.pull += Eigen::Vector3d(pull.sum(), -ear.y() * per_metre.sum(), down * per_metre.sum());
    }
    return sum;
}

/// Sums emitters as plain point sources, by their positions and shares alone.
inline HeardSum sum_of_emitters(std::span<const Emitter> emitters, float painted, const Vec3& ear)
{
    HeardSum sum;
    for (const Emitter& emitter : emitters) {
        sum.add(emitter.position - ear, emitter.share * painted);
    }
    return sum;
}

/// The total level at 1 kHz, less what the terrain takes.
inline double level_db_of(std::span<const Emitter> emitters)
{
    double energy = 0;
    for (const Emitter& emitter : emitters) {
        energy += std::pow(10, (emitter.level_db - emitter.loss_db[1]) / 10);
    }
    return 10 * std::log10(energy);
}

} // namespace atrium::peers
