#include "renderer.hpp"

#include <chrono>

#include "time_budget.hpp"

namespace atrium::audio {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr double step_seconds = 1.0 / Mixer::steps_per_second;

} // namespace

Output::Output(Stage& stage, Simulation simulation, const MixerSettings& settings,
               float simulation_share, std::optional<int> loopback_rate)
    : stage_(stage),
      device_(loopback_rate, settings.hrtf, VoicePool::openal_sources(settings.voices)),
      simulation_(std::move(simulation)), mixer_(stage, device_, settings)
{
    if (loopback_rate) {
        // The reverb of OpenAL Soft 1.19 crashes on a short block that is not a multiple of four.
        const int frames = *loopback_rate / Mixer::steps_per_second / 4 * 4;
        block_.resize(2 * static_cast<std::size_t>(frames));
        block_seconds_ = static_cast<double>(frames) / *loopback_rate;
        return;
    }
    threads_[0] = repeat([this, budget = TimeBudget(simulation_share)](double dt) mutable {
        // Its work goes by `dt`, so while it rests, its clock runs slow.
        const auto start = Clock::now();
        simulation_.step(std::min(dt, 3 * step_seconds));
        return budget.rest_after(dt, Seconds(Clock::now() - start).count());
    });
    threads_[1] = repeat([this, is_heard = true](double dt) mutable {
        if (is_heard && !device_.is_connected()) {
            is_heard = false;
            stage_.note_failure("the sound card has gone, so sources go on in silence");
        }
        try {
            mixer_.step(dt);
        } catch (const Error&) {
            // What a device that has gone refuses is no news.
            if (device_.is_connected()) {
                throw;
            }
        }
        return 0.0;
    });
}

std::jthread Output::repeat(std::function<double(double)> step)
{
    return std::jthread([this, step = std::move(step)](const std::stop_token& stop) {
        for (auto last = Clock::now(); !stop.stop_requested();) {
            std::this_thread::sleep_until(last + Seconds(step_seconds));
            const auto now = Clock::now();
            try {
                std::this_thread::sleep_for(Seconds(step(Seconds(now - last).count())));
            } catch (const std::exception& error) {
                stage_.note_failure(error.what());
            }
            last = now;
        }
    });
}

void Output::mix(std::span<float> stereo)
{
    while (!stereo.empty()) {
        if (unread_.empty()) {
            simulation_.step(block_seconds_);
            mixer_.step(block_seconds_);
            device_.render(block_);
            unread_ = block_;
        }
        const std::size_t count = std::min(stereo.size(), unread_.size());
        std::ranges::copy(unread_.first(count), stereo.begin());
        stereo = stereo.subspan(count);
        unread_ = unread_.subspan(count);
    }
}

} // namespace atrium::audio
