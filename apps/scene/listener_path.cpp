#include <scene/listener_path.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include <atrium/fields.hpp>
#include <scene/values.hpp>

namespace atrium::scene {
namespace {

/// What `fields` leaves out stays as it is in `pose`.
Pose read_pose(Fields& fields, Pose pose)
{
    if (const Value* position = fields.optional("position")) {
        pose.position = position->vec3();
    }
    if (const Value* facing = fields.optional("facing")) {
        pose.facing = read_direction(*facing);
    }
    fields.reject_unknown();
    return pose;
}

} // namespace

Vec3 turn_toward(const Vec3& from, const Vec3& to, float share)
{
    const auto yaw_of = [](const Vec3& facing) { return std::atan2(facing.x(), facing.z()); };
    const auto pitch_of = [](const Vec3& facing) {
        return std::atan2(facing.y(), std::hypot(facing.x(), facing.z()));
    };
    // Straight up or down has no yaw, and takes that of the other end.
    const auto is_vertical = [](const Vec3& facing) {
        return std::hypot(facing.x(), facing.z()) < 1e-4F;
    };
    const float first = yaw_of(is_vertical(from) ? to : from);
    const float last = yaw_of(is_vertical(to) ? from : to);
    const float yaw = first + share * std::remainder(last - first, 2 * std::numbers::pi_v<float>);
    const float pitch = std::lerp(pitch_of(from), pitch_of(to), share);
    return {std::sin(yaw) * std::cos(pitch), std::sin(pitch), std::cos(yaw) * std::cos(pitch)};
}

ListenerPath::ListenerPath(const Value& listener)
{
    Fields fields(listener);
    const Value* path = fields.optional("path");
    if (const Value* height = fields.optional("above_ground")) {
        above_ground_ = static_cast<float>(height->number({0, 1e6}));
    }
    Pose pose = read_pose(fields, {});
    if (path == nullptr || path->items().empty()) {
        stops_.push_back(pose);
        return;
    }
    for (const Value& item : path->items()) {
        Fields stop(item);
        const Value& at = stop.required("at");
        if (at.number(scene_seconds) < pose.at) {
            at.fail("this stop is earlier than the one before it");
        }
        pose.at = at.number();
        pose = read_pose(stop, pose);
        stops_.push_back(pose);
    }
}

void ListenerPath::follow_terrain(World& world)
{
    if (above_ground_) {
        terrain_ = std::make_unique<TerrainPath>(world.query<TerrainPath>());
        for (Pose& stop : stops_) {
            stop.position = grounded(stop.position);
        }
    }
}

Vec3 ListenerPath::grounded(Vec3 position) const
{
    if (terrain_) {
        position.y() = terrain_->height(position.x(), position.z()).value_or(0) + *above_ground_;
    }
    return position;
}

Pose ListenerPath::at(double seconds) const
{
    if (stops_.empty()) {
        return {.at = seconds};
    }
    const auto next = std::ranges::upper_bound(stops_, seconds, {}, &Pose::at);
    if (next == stops_.begin() || next == stops_.end()) {
        const Pose& end = next == stops_.begin() ? stops_.front() : stops_.back();
        return {seconds, grounded(end.position), end.facing};
    }
    const Pose& last = *std::prev(next);
    const auto share = static_cast<float>((seconds - last.at) / (next->at - last.at));
    return {seconds, grounded(last.position + share * (next->position - last.position)),
            turn_toward(last.facing, next->facing, share)};
}

} // namespace atrium::scene
