#include "progress.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>

#include <fmt/core.h>

#include <atrium/detail/platform.hpp>

namespace atrium::cli {
namespace {

constexpr const char* wipe_line = "\r\033[K";

std::string bar_text(double share, int tick)
{
    constexpr int width = 30;
    std::string cells(width, ' ');
    if (share < 0) {
        cells.replace(std::abs(tick % (2 * (width - 3)) - (width - 3)), 3, "###");
        return "[" + cells + "]";
    }
    share = std::min(share, 1.0);
    std::fill_n(cells.begin(), static_cast<int>(share * width), '#');
    return fmt::format("[{}] {:3.0f}%", cells, 100 * share);
}

} // namespace

Progress::Progress(std::string label)
{
    if (!platform::stderr_is_terminal()) {
        return;
    }
    painter_ = std::jthread([this, text = std::move(label)](const std::stop_token& stop) {
        // Ticks are 100 ms apart. Work that ends within this many shows no bar.
        constexpr int quiet_ticks = 4;
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any alarm;
        int tick = 0;
        while (!alarm.wait_for(lock, stop, std::chrono::milliseconds(100),
                               [&] { return stop.stop_requested(); })) {
            if (++tick > quiet_ticks) {
                const std::string line = wipe_line + text + " " + bar_text(share_.load(), tick);
                std::fputs(line.c_str(), stderr);
            }
        }
        if (tick > quiet_ticks) {
            std::fputs(wipe_line, stderr);
        }
    });
}

void print_warning(const std::string& text)
{
    fmt::print(stderr, "{}atrium: warning: {}\n", platform::stderr_is_terminal() ? wipe_line : "",
               text);
}

} // namespace atrium::cli
