#pragma once

#include <memory>
#include <optional>
#include <span>

#include <atrium/math.hpp>

#include "band_filter.hpp"
#include "device.hpp"
#include "smoothing.hpp"

namespace atrium::audio {

/// How a voice should sound.
struct VoiceTarget {
    /// The amplitudes of its loudest band: straight to the ears, and into the reverb.
    float direct = 0;
    float send = 0;
    /// How far each band is below that one.
    Bands tilt_db{};
    /// In the listener's space. Below a length of 1, the sound spreads until it is all round.
    Vec3 direction = Vec3::Zero();
};

/// Where and how a voice comes in.
struct Entry {
    double seconds = 0;
    bool loop = false;
    /// If not, the sound keeps its attack.
    bool fade_in = false;
};

/// Plays one sound, with gains and a direction that glide to whatever it is asked. Its tilt stays
/// as it starts, because OpenAL clicks when a filter changes: fade over to another voice for a new
/// one. Every call needs a Device::Current.
class Voice {
public:
    static constexpr std::size_t openal_sources = std::tuple_size_v<FilterPair>;

    /// `reverb_slot` may be AL_EFFECTSLOT_NULL.
    explicit Voice(ALuint reverb_slot);

    void start(Device& device, std::shared_ptr<const Sound> sound, const Entry& entry,
               const VoiceTarget& target);
    void follow(const VoiceTarget& target, float dt);
    /// Mirrors a fade in. Call it in each step until it returns true, and the voice is free.
    [[nodiscard]] bool fade_out(float dt);

    /// Whether the target's tilt is audibly not its own, and it has had time to fade in.
    [[nodiscard]] bool is_stale(const VoiceTarget& target) const;
    /// How far into its sound it is, unless that has ended.
    [[nodiscard]] std::optional<double> seconds() const;

private:
    [[nodiscard]] std::span<const ALuint> sources_in_use() const;
    void apply() const;

    /// One for each of `filters_`.
    std::array<ALuint, openal_sources> sources_{};
    /// A source copies a filter when it is attached, so one object serves for all.
    ALuint filter_object_ = 0;
    ALuint reverb_slot_;
    /// Keeps its buffer alive.
    std::shared_ptr<const Sound> sound_;
    Bands tilt_db_{};
    FilterPair filters_;
    Smoothed<Eigen::Vector2f> gains_{Eigen::Vector2f::Zero()};
    Smoothed<Vec3> direction_{Vec3::Zero()};
    float playing_for_ = 0;
    float fading_for_ = 0;
};

} // namespace atrium::audio
