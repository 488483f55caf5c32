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

/// The six sides of a box, each as its corners in order, once `place` has moved them.
template <class Place>
[[nodiscard]] std::array<toolkit::Outline, 6> sides_of(const Box& box, const Place& place)
{
    std::array<toolkit::Outline, 6> sides;
    for (unsigned side = 0; side < sides.size(); ++side) {
        const unsigned along = 1U << (side + 1) % 3;
        const unsigned across = 1U << (side + 2) % 3;
        for (const unsigned step : {0U, along, along | across, across}) {
            const auto corner = static_cast<Box::CornerType>((side / 3) << side % 3 | step);
            sides[side].push_back(place(toolkit::precise(box.corner(corner))));
        }
    }
    return sides;
}

/// Describes the point of a face that is nearest to `from`.
[[nodiscard]] inline Hit nearest_on(const toolkit::TriangleRef& which, const toolkit::Point& from)
{
    const Object& object = *which.object;
    const auto triangle = toolkit::world_triangle(object, *which.mesh, which.triangle);
    const Eigen::Vector3d weights = toolkit::nearest_weights(triangle, from);
    const toolkit::Point point = toolkit::point_at(triangle, weights);
    const Eigen::Vector3d normal = object.inverse_linear.transpose() *
                                   toolkit::area_normal(which.mesh->corners(which.triangle));
    return {.object = object.id,
            .user_data = object.user_data,
            .distance = static_cast<float>((point - from).norm()),
            .point = point.cast<float>(),
            .normal = normal.normalized().cast<float>().array() + 0.0F,
            .u = static_cast<float>(weights[1]),
            .v = static_cast<float>(weights[2]),
            .part = which.part,
            .triangle = which.triangle,
            .material = object.material_of(*which.mesh, which.triangle)};
}

} // namespace atrium::generic
