#pragma once

#include <vector>

namespace atrium::sound::acoustics {

/// One band's energy over time, as straight pieces in decibels. Beyond its last point, it continues
/// with the slope of its second half.
class DecayCurve {
public:
    /// The decay is fitted between these levels, relative to the first point. This is the usual
    /// T30.
    static constexpr float fit_from_db = -5;
    static constexpr float fit_to_db = -35;

    void clear() { points_.clear(); }
    /// The first point must be at time 0, with positive energy. Times must increase.
    void add(float seconds, float energy);

    /// Whether it has passed the end of the fit.
    [[nodiscard]] bool complete() const { return points_.back().db <= fit_to_db; }

    // The next two need at least two points.

    /// The seconds that it takes to fall by 60 dB.
    [[nodiscard]] float decay_s() const;
    /// All the energy still to come, as a multiple of what came since `seconds`.
    [[nodiscard]] float remainder_over_that_since(float seconds) const;

private:
    struct Point {
        float seconds;
        float db;
    };

    [[nodiscard]] float final_db_per_second() const;
    [[nodiscard]] float db_at(float seconds) const;
    [[nodiscard]] float time_of(float db) const;

    std::vector<Point> points_;
    float first_energy_ = 0;
};

} // namespace atrium::sound::acoustics
