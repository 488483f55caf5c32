#include "decay_curve.hpp"

#include <algorithm>
#include <cmath>

#include <atrium/detail/platform.hpp>
#include <sound/spectrum.hpp>

namespace atrium::sound::acoustics {

void DecayCurve::add(float seconds, float energy)
{
    if (points_.empty()) {
        first_energy_ = energy;
    }
    points_.push_back({seconds, db_from_energy(std::max(energy / first_energy_, 1e-12F))});
}

float DecayCurve::final_db_per_second() const
{
    ATRIUM_ASSERT(points_.size() >= 2);
    const Point& middle = points_[(points_.size() - 1) / 2];
    const Point& last = points_.back();
    // Decibels per second. The air alone absorbs more than this, so only rounding could make the
    // slope gentler.
    constexpr float gentlest = -0.1F;
    return std::min(gentlest, (last.db - middle.db) / (last.seconds - middle.seconds));
}

float DecayCurve::db_at(float seconds) const
{
    const auto after = std::ranges::upper_bound(points_, seconds, {}, &Point::seconds);
    const Point& before = *(after - 1);
    const float slope = after == points_.end()
                            ? final_db_per_second()
                            : (after->db - before.db) / (after->seconds - before.seconds);
    return before.db + slope * (seconds - before.seconds);
}

float DecayCurve::time_of(float db) const
{
    const auto after = std::ranges::find_if(points_, [&](const Point& at) { return at.db <= db; });
    const Point& before = *(after - 1);
    const float slope = after == points_.end()
                            ? final_db_per_second()
                            : (after->db - before.db) / (after->seconds - before.seconds);
    return before.seconds + (db - before.db) / slope;
}

float DecayCurve::decay_s() const
{
    // Fit a line by least squares to evenly spaced samples. Time is counted from their middle, in
    // units of their span.
    constexpr int samples = 64;
    const float start = time_of(fit_from_db);
    const float span = time_of(fit_to_db) - start;
    float moment = 0;
    float spread = 0;
    for (int i = 0; i < samples; ++i) {
        const float along = (static_cast<float>(i) + 0.5F) / samples;
        moment += (along - 0.5F) * db_at(start + along * span);
        spread += (along - 0.5F) * (along - 0.5F);
    }
    return moment < 0 ? -60 * span * spread / moment : 0;
}

float DecayCurve::remainder_over_that_since(float seconds) const
{
    const float fall_db = final_db_per_second() * (points_.back().seconds - seconds);
    return 1 / std::expm1(-fall_db * std::log(10.0F) / 10);
}

} // namespace atrium::sound::acoustics
