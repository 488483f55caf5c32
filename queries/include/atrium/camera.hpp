#pragma once

/// @file
/// A camera for the ray tracer, and the projection between its pixels and the world.

#include <cmath>
#include <numbers>

#include <atrium/ray_shooting.hpp>

namespace atrium {

/// A perspective camera, or an orthographic one that looks down on a floor plan.
struct Camera {
    /// The eye, in world space.
    Vec3 position = Vec3::Zero();
    /// The direction of view, with any length but 0. The camera never rolls.
    Vec3 facing = -Vec3::UnitZ();
    /// The vertical field of view in degrees, above 0 and below 180.
    float fov = 60;
    /// If it is above 0, the picture is a plan that covers this many metres from top to bottom, and
    /// `facing` and `fov` are ignored. A plan looks straight down with -Z at the top, and cuts the
    /// world at the height of `position`.
    float plan_metres = 0;

    /// Cameras are equal if all their members are exactly equal.
    friend bool operator==(const Camera&, const Camera&) = default;
};

/// Converts between a camera's picture and the world. Pixels are counted from the top left corner,
/// so the middle of the first is at (0.5, 0.5). A depth is the metres ahead of the camera, along
/// its direction of view.
class Lens {
public:
    /// A position in the picture, as x to the right and y down.
    using Pixel = Eigen::Vector2f;

    /// Sets up the projection for a picture of this size. It keeps no reference to the camera, and
    /// does not check it.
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

    /// Whether the projection is the orthographic one of a plan.
    [[nodiscard]] bool is_plan() const { return is_plan_; }

    /// Returns the ray through a position in the picture. Its direction is not normalised: it
    /// reaches a depth of one metre.
    [[nodiscard]] Ray ray(const Pixel& pixel) const
    {
        const Pixel off = (pixel - middle_) * pitch_;
        const Vec3 aside = right_ * off.x() + down_ * off.y();
        return is_plan_ ? Ray{position_ + aside, ahead_} : Ray{position_, ahead_ + aside};
    }

    /// Returns a point's depth, which is negative behind the camera.
    [[nodiscard]] float depth_of(const Vec3& point) const
    {
        return (point - position_).dot(ahead_);
    }
    /// Returns where a point appears in the picture. Unless this is a plan, the point's depth must
    /// be above 0.
    [[nodiscard]] Pixel pixel_of(const Vec3& point) const
    {
        const Vec3 way = point - position_;
        return middle_ + Pixel(way.dot(right_), way.dot(down_)) / pixel_metres(depth_of(point));
    }
    /// Returns the width of a pixel at this depth, in metres.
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
