// Turns a convex mesh into its distinct vertices, face planes and edges. Corners are matched by
// position. A slab's interval comes from all the vertices, so it bounds the solid even where
// rounding has left the mesh slightly concave.

#include "polytope.hpp"

#include <algorithm>
#include <map>
#include <string>

#include <atrium/error.hpp>

namespace atrium::generic {
namespace {

/// The cache starts afresh at this many hulls, so that a caller who makes a new mesh for each query
/// does not fill the memory. Games have far fewer kinds of hull.
constexpr std::size_t max_cached_hulls = 1024;

/// Whether two unit normals are within a microradian, as those of one flat face are once its
/// corners are rounded.
bool are_coplanar(Double3 one, Double3 other)
{
    return magnitude(one - other) < 1e-6;
}

PolytopeCache::Entry polytope_of(const Mesh& mesh)
{
    PolytopeCache::Entry made{mesh, {}, {}};
    auto& [vertices, slabs, edges] = made.polytope;
    std::map<std::array<float, 3>, std::size_t> indices;
    const auto index_of = [&](const Vec3& point) {
        const auto [known, is_new] =
            indices.try_emplace({point.x(), point.y(), point.z()}, vertices.size());
        if (is_new) {
            vertices.push_back(Double3::of(point));
        }
        return known->second;
    };
    std::map<std::pair<std::size_t, std::size_t>, Double3> normal_beside;
    for (const auto& part : mesh.parts()) {
        for (std::uint32_t triangle = 0; triangle < part->triangles.size(); ++triangle) {
            const auto corners = part->corners(triangle);
            const std::array at{index_of(corners[0]), index_of(corners[1]), index_of(corners[2])};
            const Double3 normal = normalized(
                cross(vertices[at[1]] - vertices[at[0]], vertices[at[2]] - vertices[at[0]]));
            for (std::size_t i = 0; i < 3; ++i) {
                normal_beside[{at[i], at[(i + 1) % 3]}] = normal;
            }
            if (magnitude(normal) > 0 && std::ranges::none_of(slabs, [&](const auto& slab) {
                    return are_coplanar(slab.normal, normal) || are_coplanar(slab.normal, -normal);
                })) {
                slabs.push_back({normal, {}});
            }
        }
    }
    for (const auto& [ends, left] : normal_beside) {
        const auto twin = normal_beside.find({ends.second, ends.first});
        if (ends.first < ends.second && twin != normal_beside.end() &&
            !are_coplanar(left, twin->second)) {
            edges.push_back({vertices[ends.second] - vertices[ends.first], left, twin->second});
        }
    }
    for (const Double3& vertex : vertices) {
        made.centre = made.centre + 1.0 / static_cast<double>(vertices.size()) * vertex;
    }
    for (Double3& vertex : vertices) {
        vertex = vertex - made.centre;
    }
    for (Polytope::Slab& slab : slabs) {
        slab.covered = projected(vertices, slab.normal);
    }
    return made;
}

} // namespace

const PolytopeCache::Entry& PolytopeCache::of(const Mesh& mesh)
{
    if (const auto known = entries_.find(mesh.identity()); known != entries_.end()) {
        return known->second;
    }
    if (!mesh.convex()) {
        throw Error("a hull's mesh must be closed and convex, with its faces looking outward, and "
                    "have at most " +
                    std::to_string(max_convex_triangles) + " triangles");
    }
    if (entries_.size() == max_cached_hulls) {
        entries_.clear();
    }
    return entries_.emplace(mesh.identity(), polytope_of(mesh)).first->second;
}

} // namespace atrium::generic
