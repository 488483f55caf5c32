// The viewer's kinematic character controller. The body is a capsule that floats one step's height
// above the feet, so that it passes over stairs. Each frame it is pushed out of whatever it
// overlaps, and moved by collide-and-slide. A narrow sphere is then swept down to find the ground.
// Lengths are in metres and times in seconds, and describe an ordinary adult.

#include "walker.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace atrium::view {
namespace {

constexpr float body_height = 1.7F;
/// Kept between the body and a wall, so that the next sweep starts clear.
constexpr float skin = 0.01F;
/// So narrow that the body meets a ledge which is too high before the foot is over it.
constexpr float foot_radius = 0.12F;
constexpr float deepest_crouch = 0.58F;
constexpr float gravity = 9.8F;
/// This gives a jump of about 0.66 m.
constexpr float jump_speed = 3.6F;
constexpr float deepest_fall = 10'000;
constexpr float radians_per_degree = std::numbers::pi_v<float> / 180;

Vec3 level(const Vec3& vector)
{
    return {vector.x(), 0, vector.z()};
}

} // namespace

void Walker::place(const Vec3& eye)
{
    feet_ =
        (eye - Vec3(0, eye_height, 0)).cwiseMax(-max_coordinate / 2).cwiseMin(max_coordinate / 2);
    eye_lag_ = 0;
    crouch_ = 0;
    vertical_speed_ = 0;
}

void Walker::face(const Vec3& facing)
{
    yaw_ = std::atan2(facing.x(), -facing.z());
    pitch_ = std::atan2(facing.y(), level(facing).norm());
    turn(0, 0);
}

void Walker::turn(float right, float up)
{
    yaw_ = std::remainder(yaw_ + right * radians_per_degree, 360 * radians_per_degree);
    pitch_ = std::clamp(pitch_ + up * radians_per_degree, -89 * radians_per_degree,
                        89 * radians_per_degree);
}

Vec3 Walker::facing() const
{
    return forward() * std::cos(pitch_) + Vec3::UnitY() * std::sin(pitch_);
}

Vec3 Walker::forward() const
{
    return {std::sin(yaw_), 0, -std::cos(yaw_)};
}

void Walker::walk(Collision& collision, const Vec3& velocity, float upward, float dt)
{
    crouch(collision, upward < 0);
    depenetrate(collision);
    const Walker before = *this;
    slide(collision, velocity * dt);
    follow_ground(collision, upward > 0, dt);
    // No step up into a space that is too low.
    if (feet_.y() > before.feet_.y() && !velocity.isZero(0) && is_cramped(collision) &&
        !before.is_cramped(collision)) {
        *this = before;
    }
    eye_lag_ = std::abs(eye_lag_) < 1e-3F ? 0 : eye_lag_ * std::exp(-14 * dt);
}

Capsule Walker::body() const
{
    return {.center = feet_ + Vec3(0, (body_height - crouch_ + step_height) / 2, 0),
            .radius = radius,
            .half_axis = {0, (body_height - crouch_ - step_height) / 2 - radius, 0}};
}

void Walker::crouch(Collision& collision, bool crouches)
{
    const float before = std::exchange(crouch_, crouches ? deepest_crouch : 0);
    if (crouch_ < before && !collision.contacts(body()).empty()) {
        crouch_ = before;
    }
    eye_lag_ += before - crouch_;
}

/// Pushes the body out of whatever has moved into it, such as a door that swings.
void Walker::depenetrate(Collision& collision)
{
    for (int attempt = 0; attempt < 4; ++attempt) {
        const auto contacts = collision.contacts(body());
        const auto wall = std::ranges::find_if(
            contacts, [](const Contact& contact) { return contact.normal.y() > -0.7F; });
        if (wall == contacts.end()) {
            return;
        }
        const bool is_ground = wall->normal.y() > 0.9F;
        feet_ += (is_ground ? wall->normal : Vec3(level(wall->normal).normalized())) *
                 (wall->depth + skin);
    }
}

void Walker::slide(Collision& collision, Vec3 move)
{
    const Vec3 wanted = move;
    for (int wall = 0; wall < 3 && move.norm() > 1e-4F && move.dot(wanted) > 0; ++wall) {
        const Capsule now = body();
        const Vec3 way = move.normalized();
        const auto hit =
            collision.sweep({now.center, now.center + move + way * skin, radius, now.half_axis});
        if (!hit) {
            feet_ += move;
            return;
        }
        const Vec3 away = level(hit->normal).normalized();
        if (hit->distance == 0 && away.dot(way) >= 0) {
            // A surface that it starts inside hides any other hit, so it moves no farther
            // than depenetrate() can correct.
            feet_ += way * std::min(move.norm(), radius / 3);
            return;
        }
        const float closing = std::max(-hit->normal.dot(way), 0.01F);
        const Vec3 done = way * std::clamp(hit->distance - skin / closing, 0.0F, move.norm());
        feet_ += done;
        move -= done;
        move -= away * move.dot(away);
    }
}

void Walker::follow_ground(Collision& collision, bool jumps, float dt)
{
    const Vec3 knee = feet_ + Vec3(0, step_height + radius, 0);
    const auto drop_within = [&](float reach) -> std::optional<float> {
        const auto hit =
            collision.sweep({knee, knee - Vec3(0, reach + step_height + radius, 0), foot_radius});
        return hit ? std::optional(hit->distance + foot_radius - step_height - radius)
                   : std::nullopt;
    };
    std::optional<float> drop = drop_within(step_height);
    if (drop && vertical_speed_ == 0 && *drop <= step_height) {
        // A drop of under a millimetre is ignored, or rounding would make the view tremble.
        const float settled = std::abs(*drop) < 1e-3F ? 0 : *drop;
        feet_.y() -= settled;
        eye_lag_ -= settled;
        vertical_speed_ = jumps ? jump_speed : 0;
        return;
    }
    drop = drop ? drop : drop_within(deepest_fall);
    if (!drop) {
        vertical_speed_ = 0;
        return;
    }
    vertical_speed_ -= gravity * dt;
    const Capsule now = body();
    if (vertical_speed_ > 0 &&
        collision.sweep({now.center, now.center + Vec3(0, vertical_speed_ * dt + skin, 0), radius,
                         now.half_axis})) {
        vertical_speed_ = -0.1F;
    }
    feet_.y() += std::max(vertical_speed_ * dt, -*drop);
    vertical_speed_ = vertical_speed_ * dt <= -*drop ? 0 : vertical_speed_;
}

bool Walker::is_cramped(Collision& collision) const
{
    return std::ranges::any_of(collision.contacts(body()),
                               [](const Contact& contact) { return contact.normal.y() < -0.3F; });
}

} // namespace atrium::view
