#pragma once

#include <utility>

#include <atrium/math.hpp>

namespace atrium::audio {

/// Tells a velocity from positions that a game sets at its own rate. A single jump has none.
class Motion {
public:
    void follow(const Vec3& position, float dt)
    {
        still_for_ += dt;
        if (position == position_) {
            if (still_for_ > patience_) {
                velocity_ = latest_ = Vec3::Zero();
            }
            return;
        }
        const float gap = std::exchange(still_for_, 0);
        const Vec3 moved = position - std::exchange(position_, position);
        const Vec3 before =
            std::exchange(latest_, gap <= longest_gap ? Vec3(moved / gap) : Vec3(Vec3::Zero()));
        velocity_ = latest_.norm() > 3 * before.norm() ? before : latest_;
        patience_ = std::min(3 * gap + 0.02F, longest_gap);
    }

    [[nodiscard]] const Vec3& velocity() const { return velocity_; }

private:
    /// Moves that are more seconds apart are jumps.
    static constexpr float longest_gap = 0.25F;

    Vec3 position_ = Vec3::Constant(infinity);
    float still_for_ = infinity;
    float patience_ = 0;
    /// Over the last move alone.
    Vec3 latest_ = Vec3::Zero();
    Vec3 velocity_ = Vec3::Zero();
};

} // namespace atrium::audio
