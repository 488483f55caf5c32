#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>

namespace atrium::sound {

/// A thread that calls one function again and again, until it is destroyed. If a call throws, the
/// thread keeps the error's text for its owner and carries on.
class PeriodicThread {
public:
    using Clock = std::chrono::steady_clock;
    using Seconds = std::chrono::duration<double>;
    /// Takes the seconds since its last call began, and returns the seconds to sleep after it.
    using Step = std::function<double(double)>;

    /// Calls begin at least `period` seconds apart.
    PeriodicThread(double period, Step step)
        : period_(period), step_(std::move(step)),
          thread_([this](const std::stop_token& stop) { run(stop); })
    {
    }

    /// The latest error since the last call, or an empty string. Thread: any.
    [[nodiscard]] std::string take_failure()
    {
        const std::scoped_lock lock(mutex_);
        return std::exchange(failure_, {});
    }

private:
    void run(const std::stop_token& stop)
    {
        for (auto last = Clock::now(); !stop.stop_requested();) {
            std::this_thread::sleep_until(last + period_);
            const auto now = Clock::now();
            try {
                std::this_thread::sleep_for(Seconds(step_(Seconds(now - last).count())));
            } catch (const std::exception& error) {
                const std::scoped_lock lock(mutex_);
                failure_ = error.what();
            }
            last = now;
        }
    }

    Seconds period_;
    Step step_;
    std::mutex mutex_;
    std::string failure_;
    /// Declared last, so that it starts after the other members exist and stops before they go.
    std::jthread thread_;
};

} // namespace atrium::sound
