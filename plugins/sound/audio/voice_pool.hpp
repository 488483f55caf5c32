#pragma once

#include <vector>

#include "source.hpp"
#include "voice.hpp"

namespace atrium::audio {

/// One pass of a sound to the ears, whose time runs whether or not it has a voice.
struct Playhead {
    /// Below 0 while the sound is still on its way.
    double seconds = 0;
    bool ended = false;
    /// Whether its time has been running since the last step, and whether it ever had before.
    bool running = false;
    bool has_run = false;

    VoiceTarget target{};
    /// At the listener; 0 if it needs no voice.
    float loudness = 0;
    std::optional<Voice> voice{};

    /// `dt` has been played since the last step.
    void advance(const Cue& cue, double dt);
};

/// Shares a limited number of voices among playheads. Every call needs a Device::Current.
class VoicePool {
public:
    struct Claim {
        Playhead* playhead;
        const Cue* cue;
    };

    /// How many OpenAL sources a pool of this limit makes.
    [[nodiscard]] static int openal_sources(std::size_t limit);

    VoicePool(Device& device, std::size_t limit);

    /// Gives voices to the most deserving, takes them from the rest, and steers them. A playhead
    /// whose file turns out to be damaged ends, and that error is returned.
    [[nodiscard]] std::optional<Error> steer(std::span<Claim> claims, float dt);
    /// Fades its voice out, if it has one.
    void release(Playhead& playhead);

private:
    void keep_playing(const Claim& claim, float dt);
    void start(const Claim& claim, double seconds);

    Device& device_;
    std::size_t limit_;
    std::vector<Voice> free_;
    std::vector<Voice> fading_;
};

} // namespace atrium::audio
