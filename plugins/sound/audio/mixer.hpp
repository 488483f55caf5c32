#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <atrium/sound_simulation.hpp>
#include <sound/spectrum.hpp>

#include "field_voices.hpp"
#include "reverb_bank.hpp"
#include "shared_state.hpp"
#include "velocity_estimator.hpp"
#include "voice_pool.hpp"

namespace atrium::sound::audio {

/// The plugin's settings of the same names.
struct MixerSettings {
    std::size_t voices;
    bool hrtf;
    /// How many rooms ring at once. With 0 there is no reverb and no echo.
    std::size_t reverbs;
    float gain_db;
    float reverb_gain_db;
    float doppler_scale;
    float air_absorption_scale;
    bool travel_time;
};

/// Sets OpenAL's sources and effects from the game's requests and the simulation's results. It
/// belongs to one thread at a time.
class Mixer {
public:
    /// The control rate. It trades the cost of OpenAL's calls against latency and coarser fades.
    static constexpr int steps_per_second = 200;

    Mixer(SharedState& shared, SoundSimulation& simulation, Device& device,
          const MixerSettings& settings);

    /// From now on, a step waits for no other thread, reads no file, and has a bounded cost.
    /// `premix` plays the masked voices, unless it is null. The caller has it mix after each step.
    void enter_real_time(StreamReader& reader, Premix* premix);

    /// `dt` is the time that has been played since the last step. Errors are thrown only once the
    /// step is complete, so the next one can carry on.
    void step(double dt);

private:
    /// The mixer's own state for one source.
    struct Channel {
        SourceId source{};
        /// Empty until the simulation has a result for the source.
        std::optional<VirtualVoice> direct;
        /// Its entry in `result_`, which lasts for one step.
        const HeardSource* result = nullptr;
        VelocityEstimator velocity;
        /// The Doppler factor, less 1.
        Smoothed<float> pitch_shift{0};
        /// The source's mirror image in the surface that echoes, and the seconds by which that
        /// lags.
        std::optional<VirtualVoice> echo;
        double echo_delay = 0;
        /// A field uses this in place of all of the above.
        std::unique_ptr<FieldVoices> field;
    };

    void reset(Channel& channel, SourceId source);
    void update(Channel& channel, const Source& source, double dt, float glide);
    void update_field(Channel& channel, const Source& source, const HeardSource& result, double dt,
                      float glide);
    void update_echo(Channel& channel, const Source& source, const Propagation& heard);
    void set_target(VirtualVoice& voice, const Source& source, const Propagation& heard) const;
    [[nodiscard]] float doppler_pitch(Channel& channel, const Propagation& heard, float dt) const;
    [[nodiscard]] sound::Spectrum air_loss_db(float metres) const;
    void drop(std::optional<VirtualVoice>& voice);
    void publish_status();

    SharedState& shared_;
    SoundSimulation& simulation_;
    Device& device_;
    MixerSettings settings_;
    std::optional<ReverbBank> reverbs_;
    std::optional<VoicePool> voices_;

    MixerInput input_;
    /// During a step it has at least one reverb, the listener's.
    SimulationResult result_;
    /// Indexed by slot.
    std::vector<Channel> channels_;
    VelocityEstimator listener_velocity_;

    // Scratch space.
    std::vector<VoicePool::Candidate> candidates_;
    MixerStatus status_;
};

} // namespace atrium::sound::audio
