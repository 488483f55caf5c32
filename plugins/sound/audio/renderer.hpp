#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <atrium/sound_simulation.hpp>
#include <sound/periodic_thread.hpp>

#include "mixer.hpp"

namespace atrium::sound::audio {

/// Who steps an output's simulation.
enum class Stepping : std::uint8_t {
    /// mix() does.
    lockstep,
    /// mix() does, until `enter_real_time` hands it to a worker.
    lockstep_at_first,
    worker,
    host_jobs,
};

/// An open output: a device, the mixer that drives it, and the simulation that the mixer reads. On
/// a sound card the mixer has a thread of its own. On the loopback device it steps inside mix().
class Renderer {
public:
    /// Plays on the sound card unless there is a `loopback_rate`. The simulation must allow the
    /// calls that `stepping` needs.
    Renderer(SharedState& shared, std::unique_ptr<SoundSimulation> simulation, Stepping stepping,
             const MixerSettings& settings, std::optional<int> loopback_rate);

    /// Leaves the simulation and the reading of files to other threads, for good. It does nothing
    /// with Stepping::lockstep. It is for the mixing thread, between steps.
    void enter_real_time();

    [[nodiscard]] SoundSimulation& simulation() { return *simulation_; }

    /// Only for the loopback device. It always renders whole steps, and keeps what is left over for
    /// the next call, so the output does not depend on the sizes of the host's buffers.
    void mix(std::span<float> stereo);

    /// What has gone wrong on the mixer's thread since the last call, or an empty string.
    [[nodiscard]] std::string take_failure() { return thread_ ? thread_->take_failure() : ""; }

private:
    void step_sound_card(double dt);

    std::unique_ptr<SoundSimulation> simulation_;
    Stepping stepping_;
    std::atomic<bool> is_real_time_ = false;
    StreamReader streams_;
    Device device_;
    /// Only for a loopback device that may come to run in real time. A sound card's samples are
    /// mixed on OpenAL's thread, which cannot wait for those of a premix.
    std::optional<Premix> premix_;
    Mixer mixer_;

    /// The loopback device's latest block, and the part of it that the host has not yet taken.
    std::vector<float> block_;
    std::span<const float> unread_;
    double block_seconds_ = 0;

    bool has_stepped_ = false;
    bool was_connected_ = true;
    // Declared last, so that they stop before what they use is destroyed. None is started by the
    // host's audio thread, whose priority it would inherit.
    std::optional<sound::PeriodicThread> reader_thread_;
    std::optional<sound::PeriodicThread> simulation_thread_;
    std::optional<sound::PeriodicThread> thread_;
};

} // namespace atrium::sound::audio
