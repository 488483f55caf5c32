#include "decay_curve.hpp"

#include <algorithm>
#include <array>

#include <sound/spectrum.hpp>

namespace atrium::sound::acoustics {

void DecayCurve::add(float seconds, float energy, float kept)
{
    const auto level_of = [](float share) {
        return share > 0 ? std::max(db_from_energy(share), -silence_db) : -silence_db;
    };
    if (points_.empty()) {
        first_energy_ = energy;
        points_.push_back({seconds, energy > 0 ? 0 : -silence_db, 0});
    } else if (!complete()) {
        points_.push_back({seconds, level_of(energy / first_energy_),
                           points_.back().absorbed_db - level_of(kept)});
    }
}

float DecayCurve::seconds_above(float db) const
{
    float seconds = 0;
    for (std::size_t i = 1; i < points_.size(); ++i) {
        const auto [low, high] = std::minmax(points_[i - 1].db, points_[i].db);
        if (high > db) {
            seconds += (points_[i].seconds - points_[i - 1].seconds) *
                       (low >= db ? 1 : (high - db) / (high - low));
        }
    }
    // Decibels per second. The air alone absorbs more than this, so only rounding could make the
    // slope gentler.
    constexpr float gentlest = 0.1F;
    const Point& middle = points_[(points_.size() - 1) / 2];
    const Point& last = points_.back();
    const float slope = (last.absorbed_db - middle.absorbed_db) / (last.seconds - middle.seconds);
    return seconds + std::max(last.db - db, 0.0F) / std::max(slope, gentlest);
}

// The line is Theil and Sen's: its slope is the median of the slopes between all pairs of points.
// That ignores a different slope over the first or last quarter of the levels, such as the faint
// tail of a hall next door. A fit by least squares would swing from one slope to the other.
float DecayCurve::decay_s() const
{
    if (points_.size() < 2) {
        return 0;
    }
    constexpr std::size_t levels = 11;
    constexpr float spacing_db = (fit_from_db - fit_to_db) / (levels - 1);
    std::array<float, levels> seconds{};
    std::array<float, levels*(levels - 1) / 2> seconds_per_db{};
    std::size_t pairs = 0;
    for (std::size_t i = 0; i < levels; ++i) {
        seconds[i] = seconds_above(fit_from_db - spacing_db * static_cast<float>(i));
        for (std::size_t above = 0; above < i; ++above) {
            seconds_per_db[pairs++] =
                (seconds[i] - seconds[above]) / (spacing_db * static_cast<float>(i - above));
        }
    }
    std::ranges::sort(seconds_per_db);
    return 60 * seconds_per_db[pairs / 2];
}

} // namespace atrium::sound::acoustics
