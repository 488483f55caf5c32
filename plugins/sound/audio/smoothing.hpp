#pragma once

#include <cmath>

namespace atrium::sound::audio {

/// The share of the way to its target that a one-pole low-pass filter covers in `dt`.
[[nodiscard]] inline float smoothing_factor(float dt, float time_constant)
{
    return 1 - std::exp(-dt / time_constant);
}

/// Follows a target through two one-pole low-pass filters in series. With two, neither the value
/// nor its rate of change ever jumps.
template <class Type>
class Smoothed {
public:
    explicit Smoothed(const Type& start) : first_stage_(start), value_(start) {}

    /// `factor` comes from smoothing_factor. With 1, the value jumps to the target.
    const Type& follow(const Type& target, float factor)
    {
        first_stage_ += factor * (target - first_stage_);
        value_ += factor * (first_stage_ - value_);
        return value_;
    }

    [[nodiscard]] const Type& value() const { return value_; }

private:
    Type first_stage_;
    Type value_;
};

} // namespace atrium::sound::audio
