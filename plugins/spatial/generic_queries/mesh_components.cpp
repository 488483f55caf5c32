#include "mesh_components.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include <atrium/material.hpp>
#include <atrium/toolkit/internal/disjoint_sets.hpp>
#include <atrium/toolkit/internal/ray_triangle.hpp>

namespace atrium::generic {

/// Union-find over the vertices: it first welds those at equal positions, and then joins the
/// corners of each solid triangle.
MeshComponents find_components(const MeshPart& part)
{
    toolkit::DisjointSets joined(part.vertices.size());
    std::vector<std::uint32_t> by_position(part.vertices.size());
    std::iota(by_position.begin(), by_position.end(), 0);
    std::ranges::sort(by_position, [&](std::uint32_t a, std::uint32_t b) {
        return std::ranges::lexicographical_compare(std::span(part.vertices[a].data(), 3),
                                                    std::span(part.vertices[b].data(), 3));
    });
    for (std::size_t i = 1; i < by_position.size(); ++i) {
        if (part.vertices[by_position[i]] == part.vertices[by_position[i - 1]]) {
            joined.join(by_position[i], by_position[i - 1]);
        }
    }

    std::vector<std::uint32_t> solid;
    for (std::uint32_t triangle = 0; triangle < part.triangles.size(); ++triangle) {
        const bool is_air = !part.materials.empty() && part.materials[triangle] == air_material;
        if (!is_air && toolkit::area_normal(part.corners(triangle)).squaredNorm() > 0) {
            solid.push_back(triangle);
            for (const std::uint32_t corner : part.triangles[triangle]) {
                joined.join(corner, part.triangles[triangle][0]);
            }
        }
    }

    MeshComponents components{{}, std::vector<std::uint32_t>(part.triangles.size())};
    components.has_air = std::ranges::find(part.materials, air_material) != part.materials.end();
    std::unordered_map<std::uint32_t, std::uint32_t> component_of_root;
    for (const std::uint32_t triangle : solid) {
        const auto [entry, is_new] =
            component_of_root.try_emplace(joined.find(part.triangles[triangle][0]), triangle);
        components.of_triangle[triangle] = entry->second;
        if (is_new) {
            components.first_triangles.push_back(triangle);
        }
    }
    return components;
}

} // namespace atrium::generic
