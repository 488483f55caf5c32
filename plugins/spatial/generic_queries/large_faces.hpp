#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include <atrium/mesh.hpp>

namespace atrium::generic {

/// Remembers which of a mesh part's triangles are far larger than the rest, such as the walls of a
/// building that is full of detail. It keeps no mesh alive.
class LargeFaces {
public:
    struct Face {
        /// The square root of twice its area, in the mesh's space.
        float size;
        std::uint32_t triangle;
    };

    /// The largest first. The first call for a part reads all of it.
    [[nodiscard]] std::span<const Face> of(const std::shared_ptr<const MeshPart>& part);

private:
    struct Entry {
        std::weak_ptr<const MeshPart> part;
        std::vector<Face> faces;
    };

    std::unordered_map<const MeshPart*, Entry> entries_;
    /// How many entries the last sweep for dead ones left.
    std::size_t swept_count_ = 0;
};

} // namespace atrium::generic
