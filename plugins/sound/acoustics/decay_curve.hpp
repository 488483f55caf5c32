#pragma once

#include <vector>

namespace atrium::acoustics {

/// One band's energy over time, in straight pieces of dB. Past its end, it goes on as its last
/// half.
class DecayCurve {
public:
    /// The decay is fitted between these levels, below that of the first point.
    static constexpr float fit_from_db = -5;
    static constexpr float fit_to_db = -35;

    void clear() { points_.clear(); }
    /// Times rise from 0, and energy falls from above 0.
    void add(float seconds, float energy);

    /// Whether it has passed the end of the fit.
    [[nodiscard]] bool complete() const { return points_.back().db <= fit_to_db; }

    // These need two points.

    /// The time to fall by 60 dB.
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

} // namespace atrium::acoustics
