#pragma once

#include <thread>

#include "mixer.hpp"
#include "simulation.hpp"

namespace atrium::audio {

/// A device, with the simulation and the mixer that drive it. On a sound card each of those has a
/// thread, so that a long search delays no fade. On the loopback device they step inside mix().
class Output {
public:
    /// Plays on the sound card unless there is a `loopback_rate`. There the simulation takes about
    /// `simulation_share` of a core at most.
    Output(Stage& stage, Simulation simulation, const MixerSettings& settings,
           float simulation_share, std::optional<int> loopback_rate);

    /// For the loopback device.
    void mix(std::span<float> stereo);

private:
    /// Calls `step` with the seconds since its last call, and then waits for as many as it returns.
    [[nodiscard]] std::jthread repeat(std::function<double(double)> step);

    Stage& stage_;
    Device device_;
    Simulation simulation_;
    Mixer mixer_;

    /// The loopback device's latest block, and what the host has not yet taken of it.
    std::vector<float> block_;
    std::span<const float> unread_;
    double block_seconds_ = 0;

    /// Last, so that they stop before the rest goes.
    std::array<std::jthread, 2> threads_;
};

} // namespace atrium::audio
