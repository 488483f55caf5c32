#pragma once

#include <span>
#include <vector>

#include <atrium/sound_simulation.hpp>

#include "shared_state.hpp"
#include "voice_pool.hpp"

namespace atrium::sound::audio {

/// Plays one sound field, with a virtual voice for each bin. Each voice is at a different place in
/// the sound, which decorrelates them: together they are heard as one wide source, and add by their
/// energy instead of interfering. It belongs to the mixer's thread.
class FieldVoices {
public:
    struct EmitterVoice {
        VirtualVoice voice{};
        /// The bin's latest emitter, with its level, losses, direction and width smoothed.
        HeardEmitter smoothed{};

    private:
        friend class FieldVoices;
        /// What is smoothed, in this order: the amplitude over open ground, the amplitude in each
        /// of the three bands, the direction, and the width.
        using Parameters = Eigen::Vector<float, 8>;

        Parameters target_ = Parameters::Zero();
        Smoothed<Parameters> parameters_{Parameters::Zero()};
    };

    /// `dt` is the time played since the last call, and `glide` the time by which smoothed values
    /// advance. A bin that `heard` leaves out fades to silence.
    void update(const Source& source, std::span<const HeardEmitter> heard, double dt, float glide);
    /// Turns up the emitters that have real voices, so that the field keeps its loudness when
    /// voices run short. Call it after their targets have been set.
    void compensate_for_missing_voices();

    /// Indexed by bin.
    [[nodiscard]] std::span<EmitterVoice> emitters() { return emitters_; }
    /// That of the loudest emitter, without an id.
    [[nodiscard]] SourceStatus status() const;

private:
    std::vector<EmitterVoice> emitters_;
    bool has_begun_ = false;
};

} // namespace atrium::sound::audio
