#pragma once

#include <vector>

namespace atrium::sound::acoustics {

/// One band's energy over time, as straight pieces in decibels. Beyond its last point, it falls at
/// the rate at which energy was absorbed during its second half.
class DecayCurve {
public:
    /// The decay is fitted between these levels, relative to the first point. This is the usual
    /// T30.
    static constexpr float fit_from_db = -5;
    static constexpr float fit_to_db = -35;

    void clear() { points_.clear(); }
    /// Adds a point, unless the curve is complete. The first must be at time 0, and times must
    /// increase. `kept` is the share of the last point's energy that has not been absorbed since.
    void add(float seconds, float energy, float kept);

    /// Whether it has passed the end of the fit.
    [[nodiscard]] bool complete() const
    {
        return !points_.empty() && points_.back().db <= fit_to_db;
    }
    /// The seconds that it takes to fall by 60 dB. It is 0 with fewer than two points.
    [[nodiscard]] float decay_s() const;

private:
    struct Point {
        float seconds;
        float db;
        /// All that has been absorbed so far, as a positive loss.
        float absorbed_db;
    };

    /// The time that it spends above a level. For a curve that only falls, that is when it crosses.
    [[nodiscard]] float seconds_above(float db) const;

    std::vector<Point> points_;
    float first_energy_ = 0;
};

} // namespace atrium::sound::acoustics
