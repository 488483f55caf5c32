#pragma once

#include <atomic>
#include <string>
#include <thread>

namespace atrium::cli {

/// A bar on standard error, if that is a terminal, for work that turns out to be long. It is wiped
/// when this goes.
class Progress {
public:
    explicit Progress(std::string label);

    /// From 0 to 1. Until the first call, the bar shows only that work goes on.
    void set(double share) { share_.store(share, std::memory_order_relaxed); }

private:
    std::atomic<double> share_ = -1;
    std::jthread painter_;
};

/// Writes a warning to standard error, clear of any bar.
void print_warning(const std::string& text);

} // namespace atrium::cli
