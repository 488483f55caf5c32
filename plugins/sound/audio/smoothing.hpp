#pragma once

#include <cmath>

namespace atrium::audio {

[[nodiscard]] inline float amplitude(float db)
{
    return std::pow(10.0F, db / 20);
}

/// How much of the way to its target a value with this time constant goes in `dt`.
[[nodiscard]] inline float approach(float dt, float time_constant)
{
    return 1 - std::exp(-dt / time_constant);
}

/// Follows a target through two lags in series, so that even its rate of change never jumps.
template <class Type>
class Smoothed {
public:
    explicit Smoothed(const Type& start) : halfway_(start), value_(start) {}

    const Type& follow(const Type& target, float share)
    {
        halfway_ += share * (target - halfway_);
        value_ += share * (halfway_ - value_);
        return value_;
    }

    [[nodiscard]] const Type& value() const { return value_; }

private:
    Type halfway_;
    Type value_;
};

} // namespace atrium::audio
