#pragma once

#include <algorithm>
#include <cstdint>

#include <sound/air_routes.hpp>

namespace atrium::sound::acoustics {

/// How much work searches may do: a token bucket that fills as time passes. Priority searches
/// borrow from a reserve, which is repaid from at most half of the income, so that regular searches
/// never starve. Work is counted as AirRoutes counts it.
class WorkBudget {
public:
    explicit WorkBudget(float searches_per_second)
        : income_(static_cast<double>(searches_per_second) * work_per_search)
    {
    }

    /// The most work of any kind for one call, `dt` seconds after the last. It is about 0.8 ms at
    /// 60 calls a second or more. A longer `dt`, or a larger income, gets more.
    [[nodiscard]] std::uint64_t limit_of_a_call(double dt) const
    {
        constexpr double least = 5000;
        constexpr double frame = 1.0 / 59;
        constexpr double per_extra_second = 1.6e6;
        const double counted = std::min(dt, longest_call);
        return static_cast<std::uint64_t>(
            std::max(least + per_extra_second * std::max(0.0, counted - frame), income_ * counted));
    }

    void earn(double dt)
    {
        const double earned = dt * income_;
        const double repaid = std::min(debt_, earned / 2);
        debt_ -= repaid;
        credit_ = std::min(credit_ + earned - repaid, std::clamp(dt, 0.05, longest_call) * income_);
    }

    /// The work that is left for regular searches.
    [[nodiscard]] double credit() const { return credit_; }
    /// The work that priority searches may borrow. Those that are not urgent get only a small part,
    /// so that a door which opens finds the rest.
    [[nodiscard]] double reserve(bool is_urgent) const
    {
        return (is_urgent ? 20 : 0.3) * income_ - debt_;
    }
    void spend(double work) { credit_ -= work; }
    void borrow(double work) { debt_ += work; }

private:
    /// Seconds. A call that comes later than this gets no more work for it.
    static constexpr double longest_call = 0.15;

    /// Work for each second.
    double income_;
    double credit_ = 0;
    double debt_ = 0;
};

} // namespace atrium::sound::acoustics
