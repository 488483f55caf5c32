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

/// Describes the point of a face that is nearest to `from`.
[[nodiscard]] inline Hit nearest_on(const toolkit::TriangleRef& which, const toolkit::Point& from)
{
    const Object& object = *which.object;
    const auto triangle = toolkit::world_triangle(object, *which.mesh, which.triangle);
    const Eigen::Vector3d weights = toolkit::nearest_weights(triangle, from);
    const toolkit::Point point = toolkit::point_at(triangle, weights);
    Hit hit;
    toolkit::describe_face(which, toolkit::area_normal(which.mesh->corners(which.triangle)),
                           object.material_of(*which.mesh, which.triangle), hit);
    hit.distance = static_cast<float>((point - from).norm());
    hit.point = point.cast<float>();
    hit.u = static_cast<float>(weights[1]);
    hit.v = static_cast<float>(weights[2]);
    return hit;
}

} // namespace atrium::generic
