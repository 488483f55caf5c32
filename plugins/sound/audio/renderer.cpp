#include "renderer.hpp"

#include <algorithm>
#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium::sound::audio {

/// The seconds of work that an offline render gives the simulation before its first block. That is
/// enough to trace the reverbs of the listener and three other rooms in full.
constexpr double pre_roll_s = 1.25;

Renderer::Renderer(SharedState& shared, std::unique_ptr<SoundSimulation> simulation,
                   Stepping stepping, const MixerSettings& settings,
                   std::optional<int> loopback_rate)
    : simulation_(std::move(simulation)), stepping_(stepping),
      device_(loopback_rate, settings.hrtf,
              VoicePool::openal_sources(settings.voices) +
                  Premix::openal_sources(ReverbBank::slots_for(settings.reverbs))),
      mixer_(shared, *simulation_, device_, settings)
{
    constexpr double period = 1.0 / Mixer::steps_per_second;
    if (stepping != Stepping::lockstep) {
        if (loopback_rate) {
            premix_.emplace(device_, *loopback_rate);
        }
        reader_thread_.emplace(period, [this](double /*elapsed*/) {
            streams_.read_pending();
            return 0.0;
        });
    }
    if (stepping == Stepping::lockstep_at_first) {
        simulation_thread_.emplace(0, [this](double /*elapsed*/) {
            return is_real_time_ ? simulation_->run_slice() : double{period};
        });
    } else {
        enter_real_time();
    }
    if (loopback_rate) {
        // The reverb of OpenAL Soft 1.19 crashes on a short block that is not a multiple of four.
        const int frames = *loopback_rate / Mixer::steps_per_second / 4 * 4;
        block_.resize(2 * static_cast<std::size_t>(frames));
        block_seconds_ = static_cast<double>(frames) / *loopback_rate;
        return;
    }
    ATRIUM_ASSERT(is_real_time_);
    thread_.emplace(period, [this](double dt) {
        step_sound_card(dt);
        return 0.0;
    });
}

void Renderer::enter_real_time()
{
    if (stepping_ != Stepping::lockstep && !is_real_time_.exchange(true)) {
        mixer_.enter_real_time(streams_, premix_ ? &*premix_ : nullptr);
    }
}

void Renderer::step_sound_card(double dt)
{
    try {
        mixer_.step(dt);
    } catch (const Error&) {
        // A device that has gone may refuse every call. That is reported just once, below.
        if (device_.is_connected()) {
            throw;
        }
    }
    if (was_connected_ && !device_.is_connected()) {
        was_connected_ = false;
        throw Error("the sound card has gone, so sources go on in silence");
    }
}

void Renderer::mix(std::span<float> stereo)
{
    ATRIUM_ASSERT(!block_.empty());
    while (!stereo.empty()) {
        if (unread_.empty()) {
            if (!is_real_time_) {
                if (!std::exchange(has_stepped_, true)) {
                    simulation_->step(pre_roll_s);
                }
                simulation_->step(block_seconds_);
            }
            mixer_.step(block_seconds_);
            if (premix_) {
                premix_->mix(std::ssize(block_) / 2);
            }
            device_.render(block_);
            unread_ = block_;
        }
        const std::size_t count = std::min(stereo.size(), unread_.size());
        std::ranges::copy(unread_.first(count), stereo.begin());
        stereo = stereo.subspan(count);
        unread_ = unread_.subspan(count);
    }
}

} // namespace atrium::sound::audio
