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

    /// Glides toward `target`. `tilt_db` is how much more than 1 kHz each band has lost on its way
    /// to the listener. `to_listener` turns world space into the listener's.
    void follow(const Reverb& target, const Bands& tilt_db, const Eigen::Matrix3f& to_listener,
                float dt);
    /// For the listener's own room.
    void follow(const Reverb& target, const Eigen::Matrix3f& to_listener, float dt)
    {
        follow(target, Bands{}, to_listener, dt);
    }

    /// False if gliding to `target` would change the length of a delay line, which ticks.
    [[nodiscard]] bool suits(const Reverb& target) const;
    /// Forgets the room, so that the next `follow` jumps to its target. For a silent effect.
    void reset();
    /// Drops the tail, and costs no processor time until the next `follow`.
    void rest();

private:
    /// The lengths of the effect's delay lines. Changing one disturbs the tail, so each is held
    /// until it is well off.
    struct Lines {
        float size = 0;
        float reflections_delay = 0;
        float late_delay = 0;
    };

    [[nodiscard]] static Lines lines_for(const Reverb& room);

    void apply_decay(float dt);
    void apply_levels() const;
    void apply_pan(const Eigen::Matrix3f& to_listener) const;
    void set(ALenum key, float value, float max) const;

    ALuint effect_ = 0;
    ALuint slot_ = 0;
    float gain_;
    bool started_ = false;
    bool resting_ = true;
    /// The latest target that was not dry. Its tail fades as the listener walks out.
    std::optional<Reverb> room_;
    Smoothed<Vec3> log_decay_{Vec3::Zero()};
    /// The amplitudes of the first reflections and of the tail.
    Smoothed<Eigen::Vector2f> levels_{Eigen::Vector2f::Zero()};
    Smoothed<Vec3> pan_{Vec3::Zero()};
    Smoothed<Vec3> tilt_db_{Vec3::Zero()};
    Lines lines_;
    /// As the effect has them.
    float decay_ = 1;
    float high_ratio_ = 1;
};

} // namespace atrium::audio
