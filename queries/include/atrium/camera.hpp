#pragma once

#include <cmath>
#include <numbers>

#include <atrium/ray_shooting.hpp>

namespace atrium {

struct Camera {
    Vec3 position = Vec3::Zero();
    /// Of any length but 0. The camera never rolls.
    Vec3 facing = -Vec3::UnitZ();
    /// Degrees from the picture's top to its bottom, below 180.
    float fov = 60;
    /// Above 0 for a plan that is this many metres high, in place of `facing` and `fov`. It looks
    /// straight down with -Z at the top, and cuts the world at the height of `position`.
    float plan_metres = 0;

    friend bool operator==(const Camera&, const Camera&) = default;
};

/// Between a camera's picture and the world. Pixels are counted from the top left corner, so the
/// middle of the first is at (0.5, 0.5). A depth is metres ahead of the camera.
class Lens {
public:
    using Pixel = Eigen::Vector2f;

    Lens(const Camera& camera, int columns, int rows)
        : position_(camera.position), is_plan_(camera.plan_metres > 0),
          middle_(Eigen::Vector2i(columns, rows).cast<float>() / 2),
          pitch_((is_plan_ ? camera.plan_metres / 2
                           : std::tan(camera.fov * std::numbers::pi_v<float> / 360)) /
                 middle_.y()),
          ahead_(is_plan_ ? Vec3(0, -1, 0) : camera.facing.stableNormalized()),
          right_(ahead_.x() == 0 && ahead_.z() == 0
                     ? Vec3(1, 0, 0)
                     : Vec3(-ahead_.z(), 0, ahead_.x()).stableNormalized()),
          down_(ahead_.cross(right_))
    {
    }

    [[nodiscard]] bool is_plan() const { return is_plan_; }

    /// Its direction is as long as takes it a metre ahead.
    [[nodiscard]] Ray ray(const Pixel& pixel) const
    {
        const Pixel off = (pixel - middle_) * pitch_;
        const Vec3 aside = right_ * off.x() + down_ * off.y();
        return is_plan_ ? Ray{position_ + aside, ahead_} : Ray{position_, ahead_ + aside};
    }

    [[nodiscard]] float depth_of(const Vec3& point) const
    {
        return (point - position_).dot(ahead_);
    }
    /// Unless this is a plan, the point's depth must be above 0.
    [[nodiscard]] Pixel pixel_of(const Vec3& point) const
    {
        const Vec3 way = point - position_;
        return middle_ + Pixel(way.dot(right_), way.dot(down_)) / pixel_metres(depth_of(point));
    }
    /// How wide a pixel is at this depth.
    [[nodiscard]] float pixel_metres(float depth) const
    {
        return is_plan_ ? pitch_ : pitch_ * depth;
    }

private:
    Vec3 position_;
    bool is_plan_;
    Pixel middle_;
    float pitch_;
    Vec3 ahead_;
    Vec3 right_;
    Vec3 down_;
};

} // namespace atrium
