#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include <atrium/mesh.hpp>

namespace atrium::generic {

/// Finds the connected pieces of mesh parts, and remembers them while the parts live.
class MeshPieces {
public:
    /// The triangles with area that are joined by position.
    using Piece = std::vector<std::uint32_t>;

    /// It lasts until the next call.
    [[nodiscard]] std::span<const Piece> of(const std::shared_ptr<const MeshPart>& part);

private:
    struct Known {
        std::weak_ptr<const MeshPart> part;
        std::vector<Piece> pieces;
    };

    std::unordered_map<const MeshPart*, Known> known_;
    std::size_t sweep_at_ = 0;
};

} // namespace atrium::generic
