#pragma once

#include <atrium/detail/require.hpp>
#include <atrium/shapes.hpp>

// Requests and the bindings describe a shape in one way for sweeps, contacts and overlaps. These
// set such a shape moving toward `to`.

namespace atrium {

[[nodiscard]] inline Sweep sweep_of(const Capsule& capsule, const Vec3& to)
{
    return {.from = capsule.center,
            .to = to,
            .radius = capsule.radius,
            .half_axis = capsule.half_axis,
            .layers = capsule.layers,
            .ignore = capsule.ignore};
}

[[nodiscard]] inline Sweep sweep_of(const OrientedBox& box, const Vec3& to)
{
    return {.from = box.center,
            .to = to,
            .half_size = box.half_size,
            .rotation = box.rotation,
            .layers = box.layers,
            .ignore = box.ignore};
}

[[nodiscard]] inline Sweep sweep_of(const Hull& hull, const Vec3& to)
{
    // A Sweep without triangles would be taken for a point.
    require(hull.mesh.triangle_count() > 0, "a hull's mesh must be convex, and this one is empty");
    return {.from = hull.position,
            .to = to,
            .hull = hull.mesh,
            .rotation = hull.rotation,
            .scale = hull.scale,
            .layers = hull.layers,
            .ignore = hull.ignore};
}

[[nodiscard]] inline Sweep sweep_of(const Shape& shape, const Vec3& to)
{
    return std::visit([&](const auto& kind) { return sweep_of(kind, to); }, shape);
}

} // namespace atrium
