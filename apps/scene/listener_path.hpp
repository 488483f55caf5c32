#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <atrium/terrain_path.hpp>
#include <atrium/world.hpp>

namespace atrium::scene {

/// The times that a scene may name: up to a day.
inline constexpr Range scene_seconds{0, 86'400};

struct Pose {
    /// In seconds.
    double at = 0;
    Vec3 position = Vec3::Zero();
    /// A unit vector.
    Vec3 facing = -Vec3::UnitZ();
};

/// Interpolates between two facings by yaw and pitch, as a head turns, so that an about-turn stays
/// level. `share` runs from 0 to 1.
[[nodiscard]] Vec3 turn_toward(const Vec3& from, const Vec3& to, float share);

/// The listener's pose over time, interpolated between keyframes that the manual calls stops.
class ListenerPath {
public:
    /// At the origin, facing -Z, with no stops.
    ListenerPath() = default;
    /// Reads a scene's `listener`.
    explicit ListenerPath(const Value& listener);

    /// If the listener has `above_ground`, takes its heights from the terrain of a built world.
    void follow_terrain(World& world);

    /// Between stops the listener moves and turns at a steady rate. Before the first and after the
    /// last, they stand still.
    [[nodiscard]] Pose at(double seconds) const;

    /// In order of time. None if the scene has no listener.
    [[nodiscard]] std::span<const Pose> stops() const { return stops_; }

private:
    [[nodiscard]] Vec3 grounded(Vec3 position) const;

    std::vector<Pose> stops_;
    std::optional<float> above_ground_;
    std::unique_ptr<TerrainPath> terrain_;
};

} // namespace atrium::scene
