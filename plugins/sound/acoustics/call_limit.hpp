#pragma once

#include <algorithm>
#include <cstdint>

#include <sound/clock.hpp>

namespace atrium::sound::acoustics {

/// When one part of a call must stop: at a count of work, or at a time, whichever comes first.
class CallLimit {
public:
    /// The seconds count from now.
    CallLimit(std::uint64_t work, double seconds) : work_(work), end_(seconds_now() + seconds) {}

    [[nodiscard]] bool is_time_up() const { return seconds_now() >= end_; }
    /// What is left once the count of work has reached `done`.
    [[nodiscard]] std::uint64_t work_left(std::uint64_t done) const
    {
        return work_ - std::min(work_, done);
    }

private:
    std::uint64_t work_;
    double end_;
};

} // namespace atrium::sound::acoustics
