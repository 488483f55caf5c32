

#include <atrium/toolkit/search.hpp>
#include <atrium/toolkit/triangle_geometry.hpp>

#include "ground_search.hpp"

namespace atrium::sound::terrain {
namespace {

/// The height of a triangle at a place, by barycentric weights. It is empty if the triangle is
/// vertical, or does not lie over or under that place.
std::optional<double> height_of(const toolkit::PreciseTriangle& corners, double x, double z)
{
    Eigen::Array3d weights;
    for (int i = 0; i < 3; ++i) {
        const toolkit::Point& a = corners[(i + 1) % 3];
        const toolkit::Point& b = corners[(i + 2) % 3];
        weights[i] = (a.x() - x) * (b.z() - z) - (a.z() - z) * (b.x() - x);
    }
    if (weights.sum() == 0 || (weights.minCoeff() < 0 && weights.maxCoeff() > 0)) {
        return std::nullopt;
    }
    return (weights * Eigen::Array3d(corners[0].y(), corners[1].y(), corners[2].y())).sum() /
           weights.sum();
}

} // namespace

std::optional<float> ground_height(const Traversal& geometry, const Box& world, float x, float z)
{
    const float margin = 1 + 1e-5F * world.sizes().y();
    const Probe downward{.origin = {x, world.max().y() + margin, z},
                         .direction = -Vec3::UnitY(),
                         .limit = world.sizes().y() + 2 * margin};
    std::optional<double> highest;
    geometry.visit_objects(downward, [&](const Object& object) {
        const auto visit_part = [&](std::uint32_t index, std::span<const std::uint32_t> triangles) {
            const MeshPart& part = *object.mesh.parts()[index];
            for (const std::uint32_t triangle : triangles) {
                if (object.material_of(part, triangle) != air_material) {
                    highest = std::max(
                        highest, height_of(toolkit::world_triangle(object, part, triangle), x, z));
                }
            }
            return Visit::more;
        };
        return object.role != Role::terrain
                   ? Visit::more
                   : geometry.visit_triangles(object, toolkit::local_probe(object, downward),
                                              visit_part);
    });
    return highest ? std::optional(static_cast<float>(*highest)) : std::nullopt;
}

} // namespace atrium::sound::terrain
