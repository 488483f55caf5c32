#pragma once

#include <vector>

#include <atrium/mesh.hpp>

namespace atrium::generic {

/// The connected components of a mesh part. Solid triangles are connected if they have a vertex at
/// the same position.
struct MeshComponents {
    /// The first triangle of each component, which also serves as its id.
    std::vector<std::uint32_t> first_triangles;
    /// The id of each solid triangle's component.
    std::vector<std::uint32_t> of_triangle;
    /// Whether any triangle has `air` as its own material.
    bool has_air = false;
};

[[nodiscard]] MeshComponents find_components(const MeshPart& part);

} // namespace atrium::generic
