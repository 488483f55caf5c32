#pragma once

#include <optional>

#include <atrium/ray_shooting.hpp>
#include <atrium/terrain_path.hpp>
#include <atrium/toolkit/bounds.hpp>

namespace atrium::sound {

/// Keeps count of a world's terrain from snapshot to snapshot, at the cost of what has changed.
class TerrainWatch {
public:
    /// Returns whether the terrain may differ from that of the last snapshot.
    bool catch_up(const Snapshot& snapshot)
    {
        bool changed = !seen_;
        const auto note = [&](const Object* before, const Object* after) {
            const int was = before != nullptr && before->role == Role::terrain ? 1 : 0;
            const int is = after != nullptr && after->role == Role::terrain ? 1 : 0;
            count_ += is - was;
            changed = changed || was + is > 0;
            if (after != nullptr) {
                reach_.extend(after->bounds);
            }
        };
        if (seen_) {
            snapshot.frame().for_each_change(seen_->frame(), note);
        } else {
            snapshot.frame().for_each_object([&](const Object& object) { note(nullptr, &object); });
        }
        seen_ = snapshot;
        return changed;
    }

    /// Of objects whose role is terrain.
    [[nodiscard]] std::size_t count() const { return static_cast<std::size_t>(count_); }
    /// Holds every object of any role, and perhaps more.
    [[nodiscard]] const Box& reach() const { return reach_; }

private:
    std::optional<Snapshot> seen_;
    std::ptrdiff_t count_ = 0;
    Box reach_;
};

/// For a point just under terrain that has no matter beneath it, as a height map has none, the
/// place on the ground above. A cave or a cellar has a ceiling, and is left alone.
[[nodiscard]] inline std::optional<Vec3> surfaced(TerrainPath& terrain, RayShooting& rays,
                                                  const Vec3& point)
{
    if (terrain.height(point.x(), point.z()).value_or(-infinity) <= point.y()) {
        return std::nullopt;
    }
    const auto above = rays.closest(point, Vec3::UnitY());
    const Object* object = above ? rays.frame().find(above->object) : nullptr;
    if (object == nullptr || above->normal.y() <= 0 || object->role != Role::terrain ||
        object->mesh.closed()) {
        return std::nullopt;
    }
    return above->point + 2 * toolkit::clearance(point) * Vec3::UnitY();
}

} // namespace atrium::sound
