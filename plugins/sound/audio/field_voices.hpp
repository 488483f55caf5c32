#pragma once

#include <vector>

#include "shared_state.hpp"
#include "voice_pool.hpp"

namespace atrium::audio {

/// The playheads of one field, one for each bin. Each is at another place in the sound, so that
/// together they are heard as a spread, and add by their energy.
class FieldVoices {
public:
    struct Part {
        Playhead playhead{};
        /// As last found, but gliding.
        FoundEmitter emitter{};

    private:
        friend class FieldVoices;
        /// The amplitude in the open and in each band, the direction, and the width.
        using State = Eigen::Vector<float, 8>;

        State target_ = State::Zero();
        Smoothed<State> state_{State::Zero()};
    };

    /// `played` is the time since the last call, and `glide` how far changes may go.
    void follow(const Cue& cue, std::size_t slot, std::span<const FoundEmitter> found,
                double played, float glide);
    /// Once the playheads are aimed: has those with voices make up for those without.
    void make_up_for_the_voiceless();

    [[nodiscard]] std::vector<Part>& parts() { return parts_; }
    /// Of the loudest part.
    [[nodiscard]] Progress progress() const;

private:
    std::vector<Part> parts_;
    bool has_begun_ = false;
};

} // namespace atrium::audio
