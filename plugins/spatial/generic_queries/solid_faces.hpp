#pragma once

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/internal/ray_hits.hpp>
#include <atrium/toolkit/triangle_geometry.hpp>

namespace atrium::generic {

/// Whether a triangle can be collided with: it has area, and its material is not `air`.
[[nodiscard]] ATRIUM_FLATTEN inline bool is_solid_face(const Object& object, const MeshPart& part,
                                                       std::uint32_t triangle)
{
    const Eigen::Vector3d normal = toolkit::area_normal(part.corners(triangle));
    return object.material_of(part, triangle) != air_material && toolkit::dot(normal, normal) > 0;
}

/// Returns a TriangleVisitor that calls `visit(which, world_triangle)` for each candidate that is a
/// solid face. Both arguments must outlive it.
template <class Visitor>
[[nodiscard]] auto solid_faces_to(const Object& object, const Visitor& visit)
{
    return [&object, &visit, parts = object.mesh.parts()](
               std::uint32_t part, std::span<const std::uint32_t> triangles) {
        const MeshPart& mesh = *parts[part];
        for (const std::uint32_t triangle : triangles) {
            if (is_solid_face(object, mesh, triangle) &&
                visit(toolkit::TriangleRef{&object, &mesh, part, triangle},
                      toolkit::world_triangle(object, mesh, triangle)) == Visit::stop) {
                return Visit::stop;
            }
        }
        return Visit::more;
    };
}

/// Calls `visit(which, world_triangle)` for the solid faces that a probe in the mesh's space may
/// touch.
template <class Visitor>
Visit visit_solid_faces(const Traversal& geometry, const Object& object, const Probe& probe,
                        const Visitor& visit)
{
    return geometry.visit_triangles(object, probe, solid_faces_to(object, visit));
}

} // namespace atrium::generic
