#pragma once

#include <algorithm>

namespace atrium::audio {

/// Keeps repeated work to a share of the time, over the long run. All is in seconds.
class TimeBudget {
public:
    explicit TimeBudget(double share) : share_(share) {}

    /// Notes that `elapsed` has passed, with `busy` of work. Returns how long to rest now.
    [[nodiscard]] double rest_after(double elapsed, double busy)
    {
        saved_ = std::clamp(saved_ + elapsed * share_ - busy, -longest_rest * share_, most_saved);
        return std::max(0.0, -saved_ / share_);
    }

private:
    /// Enough for a first look at a world.
    static constexpr double most_saved = 1;
    /// A new sound waits for the simulation, so any more debt is forgiven.
    static constexpr double longest_rest = 0.05;

    double share_;
    double saved_ = most_saved;
};

} // namespace atrium::audio
