#pragma once

#include <optional>

#include <atrium/acoustics.hpp>

#include "device.hpp"
#include "smoothing.hpp"

namespace atrium::audio {

/// An EAX reverb whose measured decay and level are those of a Reverb. Every call needs a
/// Device::Current.
class ReverbEffect {
public:
    ReverbEffect(bool hrtf, float gain_db);

    [[nodiscard]] ALuint slot() const { return slot_; }

    /// Glides toward `target`. `to_listener` turns world space into the listener's.
    void follow(const Reverb& target, const Eigen::Matrix3f& to_listener, float dt);

private:
    /// The lengths of the effect's delay lines. Changing one disturbs the tail, so each is held
    /// until it is well off.
    struct Lines {
        float size = 0;
        float reflections_delay = 0;
        float late_delay = 0;
    };

    void apply_decay(float dt);
    void apply_levels() const;
    void apply_pan(const Eigen::Matrix3f& to_listener) const;
    void set(ALenum key, float value, float max) const;

    ALuint effect_ = 0;
    ALuint slot_ = 0;
    float gain_;
    bool started_ = false;
    /// The latest target that was not dry. Its tail fades as the listener walks out.
    std::optional<Reverb> room_;
    Smoothed<Vec3> log_decay_{Vec3::Zero()};
    /// The amplitudes of the first reflections and of the tail.
    Smoothed<Eigen::Vector2f> levels_{Eigen::Vector2f::Zero()};
    Smoothed<Vec3> pan_{Vec3::Zero()};
    Lines lines_;
    /// As the effect has them.
    float decay_ = 1;
    float high_ratio_ = 1;
};

} // namespace atrium::audio
