#pragma once

#include <array>
#include <memory>
#include <optional>

#include <atrium/math.hpp>

#include "band_filter.hpp"
#include "buffer_queue.hpp"
#include "premix.hpp"
#include "smoothing.hpp"

namespace atrium::sound::audio {

/// One output of a voice: the dry path to the ears, or a send to one effect.
struct Feed {
    /// The amplitude of its loudest band.
    float gain = 0;
    /// How far each band is below the loudest.
    Bands tilt_db{};
    ALuint slot = AL_EFFECTSLOT_NULL;
};

/// How a voice should sound.
struct VoiceTarget {
    /// The first goes to the ears, and the rest to their slots.
    std::array<Feed, 1 + Device::sends> feeds{};
    /// In the listener's space. A length of 1 is a point. The shorter it is, the wider the sound,
    /// which at 0 comes from all round.
    Vec3 direction = Vec3::Zero();
    float pitch = 1;
};

/// Where in its sound a voice starts, and how.
struct StartOptions {
    double seconds = 0;
    bool loop = false;
    /// Without a fade the sound keeps its attack, but would click if it started in the middle.
    bool fade_in = false;
    /// A coarse voice costs less. It has a simpler resampler, and follows its target less closely.
    bool coarse = false;
    /// If it is set, this plays the voice in place of OpenAL. The sound must not be a stream.
    Premix* premix = nullptr;
};

/// A real voice: the one or two OpenAL sources, or the PremixedVoice, that play one sound. Its
/// gains and direction glide toward a target. Its tilts and slots stay as they were at its start,
/// because OpenAL clicks when one changes; to change those, cross-fade to another voice. Every call
/// needs a Device::Current.
class Voice {
public:
    static constexpr std::size_t openal_sources = std::tuple_size_v<FilterPair>;

    Voice();

    void start(Device& device, std::shared_ptr<const Sound> sound, const StartOptions& options,
               const VoiceTarget& target);
    void update(Device& device, const VoiceTarget& target, float dt);
    /// Call it in each step until it returns true, which means that the voice is free. The fade is
    /// the complement of a fade in, so a cross-fade keeps its level.
    [[nodiscard]] bool fade_out(float dt);

    /// Whether only a new voice can play the target as it should sound.
    [[nodiscard]] bool needs_restart(const VoiceTarget& target) const;
    [[nodiscard]] bool is_coarse() const { return coarse_; }
    /// The seconds since it started.
    [[nodiscard]] float age() const { return playing_for_; }
    /// How far into its sound it is, or nothing if the sound has ended.
    [[nodiscard]] std::optional<double> seconds() const;

private:
    static constexpr std::size_t feed_count = PremixedVoice::feed_count;
    using Gains = PremixedVoice::Gains;

    [[nodiscard]] Gains gains_of(const VoiceTarget& target) const;
    [[nodiscard]] bool is_near_applied() const;
    void apply();

    /// One for each filter of a FilterPair.
    std::array<ALuint, openal_sources> sources_{};
    std::size_t sources_in_use_ = 0;
    /// A source copies a filter when it is attached, so one object serves for all.
    ALuint filter_object_ = 0;
    /// While it plays, exactly one of these two is set.
    std::optional<BufferQueue> queue_;
    std::shared_ptr<PremixedVoice> premixed_;
    /// The feeds as they were at the start, and the filters that were fitted to them.
    std::array<Feed, feed_count> feeds_{};
    std::array<FilterPair, feed_count> filters_{};
    Smoothed<Gains> gains_{Gains::Zero()};
    Smoothed<Vec3> direction_{Vec3::Zero()};
    float pitch_ = 1;
    bool coarse_ = false;
    /// What OpenAL was last given.
    Gains applied_gains_ = Gains::Zero();
    Vec3 applied_direction_ = Vec3::Zero();
    float applied_pitch_ = 1;
    float playing_for_ = 0;
    float fading_for_ = 0;
};

} // namespace atrium::sound::audio
