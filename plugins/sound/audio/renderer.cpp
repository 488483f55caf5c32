#include "renderer.hpp"

#include <algorithm>
#include <utility>

#include <atrium/detail/platform.hpp>

namespace atrium::sound::audio {

/// The seconds of work that an offline render gives the simulation before its first block. That is
/// enough to trace the reverbs of the listener and three other rooms in full.
constexpr double pre_roll_s = 1.25;

Renderer::Renderer(SharedState& shared, std::unique_ptr<SoundSimulation> simulation, bool lockstep,
                   const MixerSettings& settings, std::optional<int> loopback_rate)
    : simulation_(std::move(simulation)), lockstep_(lockstep),
      device_(loopback_rate, settings.hrtf, VoicePool::openal_sources(settings.voices)),
      mixer_(shared, *simulation_, device_, settings)
{
    if (loopback_rate) {
        // The reverb of OpenAL Soft 1.19 crashes on a short block that is not a multiple of four.
        const int frames = *loopback_rate / Mixer::steps_per_second / 4 * 4;
        block_.resize(2 * static_cast<std::size_t>(frames));
        block_seconds_ = static_cast<double>(frames) / *loopback_rate;
        return;
    }
    ATRIUM_ASSERT(!lockstep);
    thread_.emplace(1.0 / Mixer::steps_per_second, [this](double dt) {
        step_sound_card(dt);
        return 0.0;
    });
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
            if (lockstep_) {
                if (!std::exchange(has_stepped_, true)) {
                    simulation_->step(pre_roll_s);
                }
                simulation_->step(block_seconds_);
            }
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

} // namespace atrium::sound::audio
