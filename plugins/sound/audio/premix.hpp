#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "premixed_voice.hpp"

namespace atrium::sound::audio {

/// Mixes many voices into a few OpenAL sources: one for the ears, and one for each reverb that they
/// feed. It is only for a loopback device, and belongs to the mixer's thread.
class Premix {
public:
    /// How many OpenAL sources it may make, if there are so many effect slots.
    [[nodiscard]] static int openal_sources(std::size_t slots)
    {
        return 1 + static_cast<int>(slots);
    }

    Premix(Device& device, int sample_rate);

    /// The voice plays for as long as the caller holds it.
    [[nodiscard]] std::shared_ptr<PremixedVoice> play(PremixedVoice::Start start);
    /// Hands OpenAL the block that the device is about to render. `frames` is a multiple of four.
    void mix(Eigen::Index frames);

private:
    /// An OpenAL source that is given its samples a block at a time.
    class Bus {
    public:
        /// With a null slot it takes stereo for the ears, and otherwise ambisonics for that slot.
        Bus(ALuint slot, int sample_rate);

        void queue(std::span<const float> interleaved);
        void stop();

    private:
        ALenum format_;
        std::size_t channels_;
        int sample_rate_;
        ALuint source_ = 0;
        /// They are used in turn. One has its last frame left to play when the next is queued.
        std::array<ALuint, 2> buffers_{};
        /// How many have been queued since it last stopped.
        std::size_t queued_ = 0;
    };
    struct Send {
        Bus bus;
        Eigen::Array4Xf field{};
        /// Whether any voice has added to `field` in this block.
        bool is_fed = false;
    };

    [[nodiscard]] Eigen::Array4Xf& field_of(ALuint slot, Eigen::Index frames);

    Device& device_;
    int sample_rate_;
    const HeadResponses& head_;
    std::vector<std::weak_ptr<PremixedVoice>> voices_;
    /// Made on first use.
    std::optional<Bus> ears_bus_;
    std::map<ALuint, Send> sends_;

    PremixedVoice::Scratch scratch_;
    Eigen::ArrayX2f ears_;
    Eigen::Array2Xf stereo_;
};

} // namespace atrium::sound::audio
