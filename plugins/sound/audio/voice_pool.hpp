#pragma once

#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "source.hpp"
#include "voice.hpp"

namespace atrium::sound::audio {

/// One playing of a sound, whose time runs whether or not it has a real voice to be heard through.
struct VirtualVoice {
    /// How far into the sound it is. It is negative while the sound is still on its way.
    double seconds = 0;
    bool ended = false;
    /// Whether its time has been running since the last step.
    bool running = false;
    /// Whether any of the sound has passed. If so, a new real voice has to fade in.
    bool has_run = false;

    VoiceTarget target{};
    /// The RMS amplitude at the listener, or 0 if it is too faint to need a real voice.
    float loudness = 0;
    std::optional<Voice> real_voice{};

    /// `dt` is the time that has been played since the last step.
    void advance(const Source& source, double dt);
};

/// Shares a limited number of real voices among virtual ones. Every call needs a Device::Current.
class VoicePool {
public:
    /// A virtual voice that competes for a real one in this step.
    struct Candidate {
        VirtualVoice* voice;
        const Source* source;
        int priority;
        /// The pool works this out. Higher ranks win.
        std::tuple<bool, int, float> rank{};
    };

    /// How many OpenAL sources a pool with this limit makes.
    [[nodiscard]] static int openal_sources(std::size_t limit);

    VoicePool(Device& device, std::size_t limit);

    /// From now on, it bounds the work of a step and of the mix that follows. See voice_pool.cpp.
    /// `premix` plays the coarse voices, unless it is null.
    void bound_work(Premix* premix)
    {
        is_bounded_ = true;
        premix_ = premix;
    }

    /// Gives real voices to the highest-ranked candidates, takes them from the rest, and moves each
    /// toward its target. Every virtual voice that holds a real one must be among the candidates.
    /// One whose file turns out to be damaged ends, and that error is returned.
    [[nodiscard]] std::optional<Error> update(std::span<Candidate> candidates, float dt);
    /// Takes away its real voice, if it has one, and fades that out.
    void release(VirtualVoice& voice);

private:
    void admit(std::span<Candidate> ranked, std::size_t place);
    void cross_fade(std::span<Candidate> ranked, float dt);
    [[nodiscard]] bool needs_restart(const VirtualVoice& voice, std::size_t place) const;
    [[nodiscard]] bool may_start(bool is_new_sound) const;
    [[nodiscard]] bool is_coarse(std::size_t place) const;
    [[nodiscard]] bool is_premixed(const Candidate& candidate, std::size_t place) const;
    [[nodiscard]] bool prepare(const Candidate& candidate, std::size_t place, double seconds);
    void start(const Candidate& candidate, std::size_t place, double seconds);
    void try_on(VirtualVoice& voice, FunctionRef<void()> work);
    [[nodiscard]] std::size_t playing() const;

    Device& device_;
    std::size_t limit_;
    std::vector<Voice> free_;
    std::vector<Voice> fading_;
    bool is_bounded_ = false;
    Premix* premix_ = nullptr;

    // These hold for one step.
    std::size_t starts_ = 0;
    std::optional<Error> failure_;
    /// The voices that need a restart: how urgent that is, and their place in the ranking.
    std::vector<std::pair<float, std::size_t>> stale_;
};

} // namespace atrium::sound::audio
