#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <atrium/math.hpp>

namespace atrium::sound::audio {

/// What OpenAL makes of a sound from each direction and of each width, as an impulse response for
/// each ear. Without HRTF, a response is just the gain of a speaker.
class HeadResponses {
public:
    /// No response of OpenAL Soft is longer, with its delay.
    static constexpr int most_frames = 192;

    struct Ear {
        /// The frames before the first tap.
        int delay = 0;
        std::vector<float> taps;
    };
    /// The left ear, then the right.
    using Response = std::array<Ear, 2>;

    /// The first call for each rate and kind plays impulses through a loopback device of its own.
    /// The answer is kept for later calls. Thread: any.
    [[nodiscard]] static const HeadResponses& measure(int sample_rate, bool hrtf);

    /// `direction` is as in VoiceTarget.
    [[nodiscard]] const Response& nearest(const Vec3& direction) const;

private:
    HeadResponses(int sample_rate, bool hrtf);

    /// One for each point of the lattice. See head_responses.cpp.
    std::vector<Response> responses_;
};

} // namespace atrium::sound::audio
