#pragma once

#include <atrium/collision.hpp>

namespace atrium::view {

/// A person, who slides along walls, climbs stairs and falls from ledges; or flies through it all.
class Walker {
public:
    static constexpr float eye_height = 1.6F;
    static constexpr float radius = 0.28F;
    /// What is no higher than this is stepped onto.
    static constexpr float step_height = 0.55F;

    void place(const Vec3& eye);
    /// `facing` may have any length but 0.
    void face(const Vec3& facing);
    /// In degrees, to the right and upward.
    void turn(float right, float up);

    [[nodiscard]] Vec3 eye() const { return feet_ + Vec3(0, eye_height - crouch_ - eye_lag_, 0); }
    [[nodiscard]] Vec3 facing() const;
    /// Level, and of length 1.
    [[nodiscard]] Vec3 forward() const;
    [[nodiscard]] Vec3 right() const { return forward().cross(Vec3::UnitY()); }

    /// `velocity` is level. `upward` jumps if it is above 0, and crouches if below. Over a void,
    /// the walker hovers.
    void walk(Collision& collision, const Vec3& velocity, float upward, float dt);
    void fly(const Vec3& move) { place(eye() + move); }

private:
    [[nodiscard]] Capsule body() const;
    void crouch(Collision& collision, bool crouches);
    void depenetrate(Collision& collision);
    void slide(Collision& collision, Vec3 move);
    void follow_ground(Collision& collision, bool jumps, float dt);
    [[nodiscard]] bool is_cramped(Collision& collision) const;

    Vec3 feet_ = Vec3(0, -eye_height, 0);
    /// How far the eye lags behind a step up or down, in metres. It decays, which smooths the view.
    float eye_lag_ = 0;
    float vertical_speed_ = 0;
    /// How much lower the head is.
    float crouch_ = 0;
    /// In radians: clockwise from -Z, and upward.
    float yaw_ = 0;
    float pitch_ = 0;
};

} // namespace atrium::view
