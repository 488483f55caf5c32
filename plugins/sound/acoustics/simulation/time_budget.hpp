#pragma once

#include <algorithm>
#include <optional>

namespace atrium::sound::simulation {

/// Says when a simulation's next slice is due, and how much time it accounts for. Times are seconds
/// on any one clock.
///
/// It keeps the work to a share of the time, over the long run, with a token bucket: passing time
/// earns credit, work spends it, and no slice is due while there is a debt.
class TimeBudget {
public:
    /// A new sound cannot start until a slice has seen it, so a longer period would add latency.
    static constexpr double period = 0.005;
    /// A slice stops its updates and searches after this long. That leaves the rest of 2 ms for the
    /// source that it is at, and the reverb, with cold caches.
    static constexpr float time_limit = 0.0008F;

    TimeBudget(double share, double now) : share_(share), now_(now) {}

    /// If a slice is due, returns the time that it must account for.
    [[nodiscard]] std::optional<double> begin_slice(double now)
    {
        advance_to(now);
        if (wait() > 0) {
            return std::nullopt;
        }
        const double dt = std::min(backlog_, longest_slice);
        backlog_ -= dt;
        return dt;
    }

    /// Charges the time since `begin_slice`.
    void end_slice(double now)
    {
        const double busy = now - now_;
        advance_to(now);
        credit_ = std::max(credit_ - busy, -longest_rest * share_);
        // After such a slice the next is always due, so a job that runs slices until none is would
        // never end.
        rest_ = busy >= period ? shortest_rest : 0;
    }

    /// The time from the last call until a slice is due.
    [[nodiscard]] double wait() const
    {
        return std::max({0.0, rest_, period - backlog_, -credit_ / share_});
    }

private:
    /// The work on rooms and reverb grows with the time that a slice accounts for, so a frame at
    /// 60 Hz is made up for in two slices.
    static constexpr double longest_slice = 0.0085;
    /// The first searches in a world can take a large part of a second, and should not be slowed.
    static constexpr double most_credit = 1;
    /// A new sound cannot start during a rest, so debt that would need a longer one is forgiven.
    /// Nor is more time than this made up for, which is enough for a host that comes once a frame.
    static constexpr double longest_rest = 0.05;
    static constexpr double shortest_rest = 0.001;

    void advance_to(double now)
    {
        rest_ -= now - now_;
        credit_ = std::min(credit_ + (now - now_) * share_, most_credit);
        backlog_ = std::min(backlog_ + (now - now_), longest_rest);
        now_ = now;
    }

    double share_;
    double now_;
    double credit_ = most_credit;
    /// The time that no slice has accounted for. The first slice is due at once.
    double backlog_ = period;
    /// What is left of the pause after a slice that overran.
    double rest_ = 0;
};

} // namespace atrium::sound::simulation
