#include <sound/nearest_air.hpp>

#include <atrium/toolkit/bounds.hpp>

namespace atrium::air {
namespace {

using toolkit::clearance;

constexpr float deepest_burial = 1000;
constexpr std::size_t most_airy_ends = 4096;

/// How far matter goes on unbroken from an end, up to `reach`.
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
    float least_depth = deepest_burial;
    const float margin = 2 * clearance(end.position);
    const auto try_way_out = [&](const Vec3& direction) {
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
            try_way_out(face->normal);
        }
        try_way_out(direction);
    }
    return nearest;
}

void AiryEnds::add(const Endpoint& end)
{
    if (ends_.size() == most_airy_ends) {
        ends_.clear();
    }
    ends_.insert(key_of(end));
}

void AiryEnds::forget(const Box& bounds)
{
    if (bounds.isEmpty()) {
        return;
    }
    const Box near = toolkit::grown(bounds, Vec3::Constant(clearance(toolkit::magnitudes(bounds))));
    for (auto end = ends_.lower_bound({near.min().x(), -infinity, -infinity, {}});
         end != ends_.end() && std::get<0>(*end) <= near.max().x();) {
        const auto& [x, y, z, object] = *end;
        end = near.contains(Vec3(x, y, z)) ? ends_.erase(end) : std::next(end);
    }
}

} // namespace atrium::air
