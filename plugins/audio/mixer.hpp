#pragma once

#include <optional>
#include <vector>

#include "device.hpp"
#include "enclosure.hpp"
#include "reverb_effect.hpp"
#include "stage.hpp"
#include "voice.hpp"

namespace atrium::audio {

struct MixerSettings {
    std::size_t voices;
    bool hrtf;
    bool reverb;
    float gain_db;
    float reverb_gain_db;
};

/// Turns what is on the stage into sound: it asks Acoustics, gives voices to the loudest sources,
/// and steers them. It belongs to one thread at a time.
class Mixer {
public:
    static constexpr int steps_per_second = 200;

    /// Plays on the sound card unless there is a `loopback_rate`.
    Mixer(Stage& stage, Acoustics acoustics, RayShooting rays, const MixerSettings& settings,
          std::optional<int> loopback_rate);

    /// `dt` is the time that has been played since the last step.
    void step(double dt);
    /// For the loopback device. It steps whenever it needs another block.
    void mix(std::span<float> stereo);

private:
    /// What a costly answer about a place was last found for, and the first step that may ask
    /// again.
    struct Renewal {
        Endpoint place;
        std::optional<std::uint64_t> builds;
        std::uint64_t next_step = 0;
    };

    /// The mixer's side of a cue.
    struct Track {
        Progress progress;
        /// Whether its time has been running since the last step.
        bool running = false;
        bool has_run = false;
        /// In world space.
        Vec3 direction = Vec3::Zero();
        float enclosure = 1;
        Renewal enclosure_renewal;
        VoiceTarget target;
        float loudness = 0;
        bool deserves_voice = false;
        std::optional<Voice> voice;
    };

    void advance(Track& track, const Cue& cue, double dt);
    void find_paths(double dt);
    /// Whether to ask about `place` now. If so, it notes that in `renewal`.
    [[nodiscard]] bool renew(Renewal& renewal, const Endpoint& place) const;
    void find_reverb();
    void find_enclosures();
    [[nodiscard]] float reverb_send(const Track& track, const Cue& cue, float direct) const;
    void aim(Track& track, const Cue& cue) const;
    void choose_loudest();
    void steer_voices(float dt);
    [[nodiscard]] std::optional<double> handover_time(const Track& track) const;
    void start_voice(Track& track, const Cue& cue, double seconds);
    void release_voice(Track& track);
    void report();

    Stage& stage_;
    Acoustics acoustics_;
    RayShooting rays_;
    std::size_t voice_limit_;
    Device device_;
    std::optional<ReverbEffect> reverb_effect_;
    std::vector<Voice> free_voices_;
    std::vector<Voice> fading_voices_;

    Script script_;
    std::vector<Track> tracks_;
    Report report_;
    std::uint64_t steps_ = 0;

    Renewal reverb_renewal_;
    float listener_enclosure_ = 0;

    /// The loopback device's latest block, and what the host has not yet taken of it.
    std::vector<float> block_;
    std::span<const float> unread_;
    double block_seconds_ = 0;

    // Scratch space.
    std::vector<Track*> chosen_;
    std::vector<FollowedSource> followed_;
    std::vector<Propagation> heard_;
};

} // namespace atrium::audio
