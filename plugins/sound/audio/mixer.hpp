#pragma once

#include <optional>
#include <vector>

#include "echo_effect.hpp"
#include "field_voices.hpp"
#include "velocity_estimator.hpp"
#include "reverb_bank.hpp"
#include "shared_state.hpp"
#include "voice_pool.hpp"

namespace atrium::audio {

struct MixerSettings {
    std::size_t voices;
    bool hrtf;
    /// How many rooms ring at once; 0 for no reverb and no echo.
    std::size_t reverbs;
    float gain_db;
    float reverb_gain_db;
    float doppler_scale;
    float air_absorption_scale;
    bool travel_time;
};

/// Turns what is on the stage, and what the simulation has found of it, into voices and effects. It
/// belongs to one thread at a time.
class Mixer {
public:
    static constexpr int steps_per_second = 200;

    Mixer(Stage& stage, Device& device, const MixerSettings& settings);

    /// `dt` is the time that has been played since the last step. If it throws, the step stands.
    void step(double dt);

private:
    /// The mixer's side of a cue.
    struct Track {
        std::uint32_t generation = 0;
        /// Nothing until the simulation has heard of it.
        std::optional<Playhead> direct;
        Motion motion;
        /// Less 1.
        Smoothed<float> pitch_shift{0};
        /// The source's mirror image in a far surface, and the seconds by which that lags.
        std::optional<Playhead> echo;
        double echo_delay = 0;
        /// In place of all that.
        std::unique_ptr<FieldVoices> field;
    };
    struct Effects {
        ReverbBank reverbs;
        EchoEffect echo;
    };

    void advance(Track& track, const Cue& cue, const Finding& finding, double dt);
    [[nodiscard]] float pitch_of(Track& track, const Propagation& heard, float dt) const;
    void aim(Playhead& playhead, const Cue& cue, const Propagation& heard) const;
    void aim_field(FieldVoices& field, const Cue& cue);
    void aim_echo(Track& track, const Cue& cue, const Propagation& heard);
    void drop(std::optional<Playhead>& playhead);
    [[nodiscard]] Eigen::Array3f air_loss_db(float metres) const;
    void report();

    Stage& stage_;
    Device& device_;
    MixerSettings settings_;
    std::optional<Effects> effects_;
    std::optional<VoicePool> voices_;

    Script script_;
    Findings findings_;
    std::vector<Track> tracks_;
    Motion listener_motion_;

    // Scratch space.
    std::vector<VoicePool::Claim> claims_;
    Report report_;
};

} // namespace atrium::audio
