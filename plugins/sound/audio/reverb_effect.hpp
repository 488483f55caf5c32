#pragma once

#include <optional>

#include <atrium/acoustics.hpp>

#include "reverb_slot.hpp"
#include "smoothing.hpp"

namespace atrium::sound::audio {

[[nodiscard]] inline bool is_dry(const Reverb& reverb)
{
    return reverb.wet_db <= -silence_db;
}

/// An EAX reverb whose measured decay and level are those of a Reverb, on any release of OpenAL
/// Soft. Every call needs a Device::Current, and updates must not be deferred: release 1.21.1 loses
/// a deferred change to an effect slot.
class ReverbEffect {
public:
    /// It starts out stopped.
    ReverbEffect(bool hrtf, float gain_db);

    [[nodiscard]] ALuint slot() const { return slot_.id(); }

    /// Glides toward `target`. `tilt_db` is how much more than 1 kHz each band has lost on its way
    /// to the listener; a band that has lost less is played as 1 kHz is. Level and pan act on the
    /// ringing tail, and the tilt on new sound. `to_listener` turns world space into the
    /// listener's.
    void update(const Reverb& target, const Bands& tilt_db, const Eigen::Matrix3f& to_listener,
                float dt);

    /// False if an update to `target` would click: a delay line would change its length, or the
    /// decay would change on a release that cannot glide it. While it is true, neither happens.
    [[nodiscard]] bool can_glide_to(const Reverb& target) const;
    /// Stops, and has the next update jump to its level with no fade. It is for reusing an effect
    /// that has gone silent.
    void reset();
    /// Drops the tail, and costs no processor time until an update gives it a room again.
    void stop();

private:
    void jump_to_room();
    void glide_to_room(float dt);
    void update_tilt(const Bands& tilt_db, float dt);
    void set_pan_and_gains(const Eigen::Matrix3f& to_listener);

    ReverbModel model_;
    ReverbSlot slot_;
    ReverbSettings settings_;
    float gain_;
    bool started_ = false;
    /// The latest target that was not dry. Its tail fades as the listener walks out.
    std::optional<Reverb> room_;
    Smoothed<Vec3> log_decay_{Vec3::Zero()};
    /// The settings that were last fitted to `log_decay_`.
    Tail fitted_;
    /// How much longer the tail from before the last jump may ring. See ReverbModel::decay_glides.
    float old_tail_s_ = 0;
    /// The amplitudes of the first reflections and of the tail.
    Smoothed<Eigen::Vector2f> levels_{Eigen::Vector2f::Zero()};
    Smoothed<Vec3> pan_{Vec3::Zero()};
    /// The losses of the bass and of the treble.
    Eigen::Vector2f tilt_db_ = Eigen::Vector2f::Zero();
};

} // namespace atrium::sound::audio
