#pragma once

#include <optional>

#include <atrium/acoustics.hpp>

#include "reverb_slot.hpp"
#include "smoothing.hpp"

namespace atrium::audio {

/// An EAX reverb whose measured decay and level are those of a Reverb, on any release of OpenAL
/// Soft. Every call needs a Device::Current, and updates must not be deferred: release 1.21.1 loses
/// a deferred change to an effect slot.
class ReverbEffect {
public:
    /// It starts at rest.
    ReverbEffect(bool hrtf, float gain_db);

    [[nodiscard]] ALuint slot() const { return slot_.id(); }

    /// Glides toward `target`. `tilt_db` is how much more than 1 kHz each band has lost on its way
    /// to the listener; a band that has lost less is played as 1 kHz is. Level and pan act on the
    /// ringing tail, and the tilt on new sound. `to_listener` turns world space into the
    /// listener's.
    void follow(const Reverb& target, const Bands& tilt_db, const Eigen::Matrix3f& to_listener,
                float dt);

    /// False if following `target` would tick: a delay line would change its length, or the decay
    /// would change on a release that cannot glide it. While it is true, neither happens.
    [[nodiscard]] bool suits(const Reverb& target) const;
    /// Rests, and has the next `follow` jump to its target. For an effect that has gone silent.
    void reset();
    /// Drops the tail, and costs no processor time until it follows a room again.
    void rest();

private:
    void jump_to_room();
    void glide_to_room(float dt);
    void follow_tilt(const Bands& tilt_db, float dt);
    void set_pan_and_gains(const Eigen::Matrix3f& to_listener);

    ReverbModel model_;
    ReverbSlot slot_;
    ReverbSettings settings_;
    float gain_;
    bool started_ = false;
    /// The latest target that was not dry. Its tail fades as the listener walks out.
    std::optional<Reverb> room_;
    Smoothed<Vec3> log_decay_{Vec3::Zero()};
    /// What `log_decay_` was last fitted with.
    Tail fitted_;
    /// How much longer a tail that the effect has set aside may ring.
    float aside_s_ = 0;
    /// The amplitudes of the first reflections and of the tail.
    Smoothed<Eigen::Vector2f> levels_{Eigen::Vector2f::Zero()};
    Smoothed<Vec3> pan_{Vec3::Zero()};
    /// What the bass and the treble lose.
    Eigen::Vector2f tilt_db_ = Eigen::Vector2f::Zero();
};

} // namespace atrium::audio
