#pragma once

#include <chrono>

namespace atrium::sound {

/// Seconds on the steady clock, from an arbitrary start.
[[nodiscard]] inline double seconds_now()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

} // namespace atrium::sound
