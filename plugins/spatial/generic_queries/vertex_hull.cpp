#include "vertex_hull.hpp"

#include <algorithm>
#include <cmath>

#include <atrium/material.hpp>
#include <atrium/toolkit/bounds.hpp>
#include <atrium/toolkit/internal/ray_triangle.hpp>

namespace atrium::generic {
namespace {

/// A mesh whose core would be a smaller share of its hull gets none. The search for the core then
/// ends early, and such a core would settle few pairs.
constexpr double min_core_scale = 0.9;

/// PlacedHull::margin, as a share of the object's position. Placing its centre, placing a vertex
/// for a test of matter, lifting that vertex and the contact tolerance add up to five epsilons.
constexpr float margin_of_position = 8 * std::numeric_limits<float>::epsilon();
/// The same as a share of the scaled mesh's reach, which must also cover toolkit::size_margin.
constexpr float margin_of_reach = 1.5e-5F;

std::vector<std::array<float, 3>> distinct_vertices(const MeshPart& part)
{
    std::vector<std::array<float, 3>> points;
    std::vector<bool> is_listed(part.vertices.size());
    for (const Triangle& triangle : part.triangles) {
        for (const std::uint32_t index : triangle) {
            if (const Vec3& point = part.vertices[index]; !is_listed[index]) {
                is_listed[index] = true;
                points.push_back({point.x(), point.y(), point.z()});
            }
        }
    }
    std::ranges::sort(points);
    points.erase(std::ranges::unique(points).begin(), points.end());
    return points;
}

/// How far a hull reaches from its centre along a unit direction, rounded up.
double height_along(const VertexHull& hull, const Vec3& direction)
{
    using Lanes = Eigen::Array<float, wide::width, 1>;
    Lanes highest = Lanes::Zero();
    for (const auto& [x, y, z] : hull.blocks) {
        highest = highest.max(direction.x() * Lanes::Map(x.data()) +
                              direction.y() * Lanes::Map(y.data()) +
                              direction.z() * Lanes::Map(z.data()));
    }
    return highest.maxCoeff() + hull.reach * toolkit::position_margin;
}

/// A point that is behind every face of a closed mesh has a positive winding number, and so is in
/// its matter. This shrinks the hull until all of it is.
void find_core(const MeshPart& part, VertexHull& hull)
{
    double scale = 1;
    double inradius = infinity;
    for (std::uint32_t triangle = 0; triangle < part.triangles.size(); ++triangle) {
        const auto corners = part.corners(triangle);
        const Eigen::Vector3d area = toolkit::area_normal(corners);
        if (area.squaredNorm() == 0) {
            continue;
        }
        const Eigen::Vector3d normal = area.normalized();
        const double height =
            normal.dot(toolkit::precise(corners[0]) - toolkit::precise(hull.centre));
        inradius = std::min(inradius, height);
        scale = std::min(scale, height / height_along(hull, normal.cast<float>()));
        if (scale < min_core_scale) {
            return;
        }
    }
    if (std::isfinite(inradius)) {
        hull.core_scale = static_cast<float>(scale);
        hull.inradius = static_cast<float>(inradius);
    }
}

} // namespace

bool VertexHull::suits(const Mesh& mesh)
{
    return mesh.triangle_count() <= max_convex_triangles && mesh.parts().size() == 1 &&
           !mesh.faces_inward();
}

VertexHull VertexHull::of(const Mesh& mesh)
{
    ATRIUM_ASSERT(suits(mesh));
    const MeshPart& part = *mesh.parts().front();
    const auto points = distinct_vertices(part);
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    for (const auto& [x, y, z] : points) {
        sum += Eigen::Vector3d(x, y, z);
    }
    VertexHull hull;
    hull.centre = (sum / static_cast<double>(points.size())).cast<float>();
    hull.reach = static_cast<float>(toolkit::precise(toolkit::magnitudes(part.bounds)).norm());
    hull.blocks.resize((points.size() + wide::width - 1) / wide::width);
    for (std::size_t i = 0; i < hull.blocks.size() * wide::width; ++i) {
        for (int axis = 0; axis < 3; ++axis) {
            hull.blocks[i / wide::width][axis][i % wide::width] =
                points[std::min(i, points.size() - 1)][axis] - hull.centre[axis];
        }
    }
    if (mesh.closed() && std::ranges::find(part.materials, air_material) == part.materials.end()) {
        find_core(part, hull);
    }
    return hull;
}

ATRIUM_FLATTEN PlacedHull::PlacedHull(const VertexHull& own, const Object& object)
    : axes{simd::to_float4(object.linear.col(0)), simd::to_float4(object.linear.col(1)),
           simd::to_float4(object.linear.col(2))},
      centre(axes[0] * own.centre.x() + axes[1] * own.centre.y() + axes[2] * own.centre.z() +
             simd::to_float4(object.position)),
      hull(&own)
{
    const Vec3 scale = object.scale.cwiseAbs();
    margin = object.position.cwiseAbs().maxCoeff() * margin_of_position +
             own.reach * scale.maxCoeff() * margin_of_reach;
    if (object.solid && object.material != air_material) {
        inradius = own.inradius * scale.minCoeff();
    }
}

} // namespace atrium::generic
