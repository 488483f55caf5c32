#pragma once

#include <atrium/toolkit/ray_hits.hpp>
#include <atrium/toolkit/triangle_geometry.hpp>

namespace atrium::generic {

/// Calls `visit(which, world_triangle)` for a local probe's candidates that can be collided with:
/// those that have area and are not of air.
template <class Visitor>
Visit visit_solid_faces(const Traversal& geometry, const Object& object, const Probe& probe,
                        const Visitor& visit)
{
    const auto parts = object.mesh.parts();
    const auto each = [&](std::uint32_t part, std::span<const std::uint32_t> triangles) {
        const MeshPart& mesh = *parts[part];
        for (const std::uint32_t triangle : triangles) {
            if (object.material_of(mesh, triangle) != air_material &&
                toolkit::area_normal(mesh.corners(triangle)).squaredNorm() > 0 &&
                visit(toolkit::TriangleRef{&object, &mesh, part, triangle},
                      toolkit::world_triangle(object, mesh, triangle)) == Visit::stop) {
                return Visit::stop;
            }
        }
        return Visit::more;
    };
    return geometry.visit_triangles(object, probe, each);
}

} // namespace atrium::generic
