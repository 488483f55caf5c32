#pragma once

#include <algorithm>
#include <utility>

#include <atrium/math.hpp>

namespace atrium::sound::audio {

/// Estimates a velocity, for the Doppler effect, from positions that a game sets at its own frame
/// rate. It takes the finite difference between two changes of position, and holds it until the
/// next change is overdue. A single jump, as when a player teleports, gives no velocity.
class VelocityEstimator {
public:
    /// Call it in every step, whether or not the position has changed.
    void update(const Vec3& position, float dt)
    {
        still_s_ += dt;
        if (position == position_) {
            if (still_s_ > timeout_s_) {
                velocity_ = latest_ = Vec3::Zero();
            }
            return;
        }
        const float gap_s = std::exchange(still_s_, 0);
        const Vec3 moved = position - std::exchange(position_, position);
        const Vec3 previous = std::exchange(latest_, gap_s <= longest_gap_s ? Vec3(moved / gap_s)
                                                                            : Vec3(Vec3::Zero()));
        velocity_ = latest_.norm() > jump_ratio * previous.norm() ? previous : latest_;
        timeout_s_ = std::min(timeout_frames * gap_s + timeout_margin_s, longest_gap_s);
    }

    /// In metres a second.
    [[nodiscard]] const Vec3& velocity() const { return velocity_; }

private:
    /// Moves that are further apart in time count as separate jumps.
    static constexpr float longest_gap_s = 0.25F;
    /// A move that is this many times faster than the last may be a jump, so it is not believed
    /// until the next move confirms it.
    static constexpr float jump_ratio = 3;
    /// A mover has stopped once this many of its frames, and this margin, pass without a move. Less
    /// would take an uneven frame rate for a stop; more would hold the pitch after a real one.
    static constexpr float timeout_frames = 3;
    static constexpr float timeout_margin_s = 0.02F;

    Vec3 position_ = Vec3::Constant(infinity);
    /// The time since the position last changed.
    float still_s_ = infinity;
    float timeout_s_ = 0;
    /// The velocity over the last move alone, before jumps are rejected.
    Vec3 latest_ = Vec3::Zero();
    Vec3 velocity_ = Vec3::Zero();
};

} // namespace atrium::sound::audio
