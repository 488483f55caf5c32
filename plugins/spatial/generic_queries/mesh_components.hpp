#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include <atrium/mesh.hpp>

namespace atrium::generic {

/// Finds the connected components of mesh parts, and caches them. It does not keep a part alive.
class ComponentCache {
public:
    /// Solid triangles are connected if they have a vertex at the same position.
    struct Components {
        /// The first triangle of each component, which also serves as its id.
        std::vector<std::uint32_t> first_triangles;
        /// The id of each solid triangle's component.
        std::vector<std::uint32_t> of_triangle;
        /// Whether any triangle has `air` as its own material.
        bool has_air = false;
    };

    /// The result stays valid for as long as the part lives.
    [[nodiscard]] const Components& of(const std::shared_ptr<const MeshPart>& part);

private:
    struct Entry {
        std::weak_ptr<const MeshPart> part;
        Components components;
    };

    std::unordered_map<const MeshPart*, Entry> entries_;
    /// The triangles of all entries, dead ones included, and the count at which those are dropped.
    std::size_t triangles_ = 0;
    std::size_t sweep_at_ = 0;
};

} // namespace atrium::generic
