#pragma once

#include <array>

#include <atrium/math.hpp>

#include "band_filter.hpp"
#include "buffer_queue.hpp"
#include "smoothing.hpp"

namespace atrium::audio {

/// What a voice gives to the ears, or to one effect.
struct Feed {
    /// The amplitude of its loudest band.
    float gain = 0;
    /// How far each band is below that one.
    Bands tilt_db{};
    ALuint slot = AL_EFFECTSLOT_NULL;
};

/// How a voice should sound.
struct VoiceTarget {
    /// The first goes to the ears, and the rest to their slots.
    std::array<Feed, 1 + Device::sends> feeds{};
    /// In the listener's space. Below a length of 1, the sound spreads until it is all round.
    Vec3 direction = Vec3::Zero();
    float pitch = 1;
};

/// Where and how a voice comes in.
struct Entry {
    double seconds = 0;
    bool loop = false;
    /// If not, the sound keeps its attack.
    bool fade_in = false;
};

/// Plays one sound, with gains and a direction that glide to whatever it is asked. Its tilts and
/// slots stay as it starts, because OpenAL clicks when one changes: fade over to another voice for
/// new ones. Every call needs a Device::Current.
class Voice {
public:
    static constexpr std::size_t openal_sources = std::tuple_size_v<FilterPair>;

    Voice();

    void start(Device& device, std::shared_ptr<const Sound> sound, const Entry& entry,
               const VoiceTarget& target);
    void follow(Device& device, const VoiceTarget& target, float dt);
    /// Mirrors a fade in. Call it in each step until it returns true, and the voice is free.
    [[nodiscard]] bool fade_out(float dt);

    /// Whether only a new voice can play the target as it should sound.
    [[nodiscard]] bool is_stale(const VoiceTarget& target) const;
    /// How far into its sound it is, unless that has ended.
    [[nodiscard]] std::optional<double> seconds() const { return reel_->seconds(); }

private:
    static constexpr std::size_t feed_count = 1 + Device::sends;
    using Gains = Eigen::Vector<float, feed_count>;

    [[nodiscard]] Gains gains_of(const VoiceTarget& target) const;
    void apply() const;

    /// One for each filter of a pair.
    std::array<ALuint, openal_sources> sources_{};
    std::size_t sources_in_use_ = 0;
    /// A source copies a filter when it is attached, so one object serves for all.
    ALuint filter_object_ = 0;
    std::optional<Reel> reel_;
    /// As it started.
    std::array<Feed, feed_count> feeds_{};
    std::array<FilterPair, feed_count> filters_{};
    Smoothed<Gains> gains_{Gains::Zero()};
    Smoothed<Vec3> direction_{Vec3::Zero()};
    float pitch_ = 1;
    float playing_for_ = 0;
    float fading_for_ = 0;
};

} // namespace atrium::audio
