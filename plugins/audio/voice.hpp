#pragma once

#include <memory>
#include <optional>

#include <atrium/math.hpp>

#include "device.hpp"
#include "smoothing.hpp"

namespace atrium::audio {

/// How a voice should sound.
struct VoiceTarget {
    /// Amplitudes: straight to the ears, and into the reverb.
    float direct = 0;
    float send = 0;
    /// The shelves of both, as in BandFilter.
    float low_db = 0;
    float high_db = 0;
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

/// One OpenAL source, whose gains and direction glide to whatever it is asked. Its shelves stay as
/// they start, because OpenAL clicks when they change: fade over to another voice for new ones.
/// Every call needs a Device::Current.
class Voice {
public:
    /// `reverb_slot` may be AL_EFFECTSLOT_NULL.
    explicit Voice(ALuint reverb_slot);

    void start(Device& device, std::shared_ptr<const Sound> sound, const Entry& entry,
               const VoiceTarget& target);
    void follow(const VoiceTarget& target, float dt);
    /// Mirrors a fade in. Call it in each step until it returns true, and the voice is free.
    [[nodiscard]] bool fade_out(float dt);

    /// Whether the target's shelves are audibly not its own, and it has had time to fade in.
    [[nodiscard]] bool is_stale(const VoiceTarget& target) const;
    /// How far into its sound it is, unless that has ended.
    [[nodiscard]] std::optional<double> seconds() const;

private:
    void apply() const;

    ALuint source_ = 0;
    ALuint filter_ = 0;
    ALuint reverb_slot_;
    /// Keeps its buffer alive.
    std::shared_ptr<const Sound> sound_;
    Smoothed<Eigen::Vector2f> gains_{Eigen::Vector2f::Zero()};
    Smoothed<Vec3> direction_{Vec3::Zero()};
    Eigen::Vector2f shelves_db_ = Eigen::Vector2f::Zero();
    float playing_for_ = 0;
    float fading_for_ = 0;
};

} // namespace atrium::audio
