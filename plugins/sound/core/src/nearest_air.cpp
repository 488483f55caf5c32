#include <sound/nearest_air.hpp>

#include <algorithm>

#include <atrium/toolkit/bounds.hpp>

namespace atrium::sound {
namespace {

using toolkit::clearance;

/// Metres. It bounds the cost for a point that lies deep in matter, or in endless matter.
constexpr float max_depth = 1000;
/// Metres. Doors, panes and partitions are thinner than this, and walls of masonry are thicker.
constexpr float thin_solid = 0.15F;

/// Returns how far matter continues without a break from `end`, up to `reach` metres.
float depth_along(OcclusionRay& occlusion, const Endpoint& end, const Vec3& direction, float reach)
{
    const Segment segment{
        .from = end.position, .to = end.position + reach * direction, .ignore = end.object};
    float depth = 0;
    for (const Layer& layer : occlusion.layers(segment)) {
        if (layer.enter > depth + clearance(end.position)) {
            break;
        }
        depth = std::max(depth, layer.exit);
    }
    return depth;
}

} // namespace

bool in_matter(OcclusionRay& occlusion, const Vec3& point, ObjectId ignore)
{
    for (int axis = 0; axis < 3; ++axis) {
        const Vec3 reach = Vec3::Unit(axis) * clearance(point) / 2;
        const auto layers =
            occlusion.layers({.from = point - reach, .to = point + reach, .ignore = ignore});
        if (std::ranges::any_of(layers, [](const Layer& one) { return one.exit > one.enter; })) {
            return true;
        }
    }
    return false;
}

Vec3 nearest_air(RayShooting& rays, OcclusionRay& occlusion, const Endpoint& end)
{
    Vec3 nearest = end.position;
    float least_depth = max_depth;
    const float margin = 2 * clearance(end.position);
    const auto try_exit = [&](const Vec3& direction) {
        const float depth = depth_along(occlusion, end, direction, least_depth + margin);
        const Vec3 outside = end.position + (depth + margin) * direction;
        if (depth < least_depth && !in_matter(occlusion, outside, end.object)) {
            least_depth = depth;
            nearest = outside;
        }
    };

    // Try the 26 directions of a lattice, and the normals of the faces that they meet, since the
    // shortest way out through a face is along its normal.
    for (int cell = 0; cell < 27; ++cell) {
        const Eigen::Vector3i step(cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1);
        if (step.isZero()) {
            continue;
        }
        const Vec3 direction = step.cast<float>().normalized();
        if (const auto face = rays.closest({.origin = end.position,
                                            .direction = direction,
                                            .max_distance = 2 * least_depth + margin,
                                            .ignore = end.object})) {
            try_exit(face->normal);
        }
        try_exit(direction);
    }
    return nearest;
}

std::optional<FarSide> far_side(OcclusionRay& occlusion, const Endpoint& end, const Vec3& nearest)
{
    const float margin = 2 * clearance(end.position);
    const float near_depth = (nearest - end.position).norm() - margin;
    if (nearest == end.position || near_depth > thin_solid / 2 + margin) {
        return std::nullopt;
    }
    const Vec3 direction = (end.position - nearest).normalized();
    const float far_depth = depth_along(occlusion, end, direction, 2 * thin_solid);
    const float thickness = near_depth + far_depth;
    const Vec3 point = end.position + (far_depth + margin) * direction;
    if (far_depth == 0 || thickness > thin_solid + margin ||
        in_matter(occlusion, point, end.object)) {
        return std::nullopt;
    }
    return FarSide{point, std::clamp(1 - 4 * near_depth / thickness, 0.0F, 1.0F)};
}

std::optional<Vec3> lift_onto_terrain(TerrainPath& terrain, RayShooting& rays, const Vec3& point)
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
    return above->point + 2 * clearance(point) * Vec3::UnitY();
}

} // namespace atrium::sound
