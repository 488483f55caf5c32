#pragma once

#include <algorithm>

namespace atrium::sound::simulation {

/// Keeps repeated work to a share of the time, over the long run. It is a token bucket: passing
/// time earns credit, work spends it, and the worker rests while it is in debt. Times are seconds.
class TimeBudget {
public:
    explicit TimeBudget(double share) : share_(share) {}

    /// Notes that `elapsed` has passed, of which `busy` was work. Returns how long to rest.
    [[nodiscard]] double rest_after(double elapsed, double busy)
    {
        credit_ =
            std::clamp(credit_ + elapsed * share_ - busy, -longest_rest * share_, most_credit);
        return std::max(0.0, -credit_ / share_);
    }

private:
    /// The first searches in a world can take a large part of a second, and should not be slowed.
    static constexpr double most_credit = 1;
    /// A new sound cannot start during a rest, so debt that would need a longer one is forgiven.
    static constexpr double longest_rest = 0.05;

    double share_;
    double credit_ = most_credit;
};

} // namespace atrium::sound::simulation
