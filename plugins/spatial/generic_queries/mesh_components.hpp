#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include <atrium/mesh.hpp>

namespace atrium::generic {

/// Finds the connected pieces of mesh parts, and remembers them while the parts live.
class MeshPieces {
public:
    /// Triangles with area, and not of air, are of one piece if they are joined by position.
    struct Pieces {
        /// A piece goes by its first triangle.
        std::vector<std::uint32_t> all;
        std::vector<std::uint32_t> of_triangle;
        /// Whether any triangle has that as its own material.
        bool has_air = false;
    };

    /// It lasts as long as the part.
    [[nodiscard]] const Pieces& of(const std::shared_ptr<const MeshPart>& part);

private:
    struct Known {
        std::weak_ptr<const MeshPart> part;
        Pieces pieces;
    };

    std::unordered_map<const MeshPart*, Known> known_;
    std::size_t sweep_at_ = 0;
};

} // namespace atrium::generic
