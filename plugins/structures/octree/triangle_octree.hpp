#pragma once

#include <vector>

#include "octants.hpp"

namespace atrium::octree {

/// The octree of one mesh part, in its own space. A triangle is listed in each leaf that it
/// touches.
class TriangleOctree {
public:
    explicit TriangleOctree(const MeshPart& part);

    Visit visit(std::uint32_t part, const Probe& probe, Traversal::TriangleVisitor visitor) const;

    [[nodiscard]] std::size_t bytes() const
    {
        return cells_.capacity() * sizeof(Cell) + triangles_.capacity() * sizeof(std::uint32_t);
    }

private:
    class Builder;
    struct Descent;

    struct Cell {
        /// Of what lies in the cell, which is often much less than the cell.
        Box bounds;
        /// Of a leaf's triangles, or of the children, which follow one another.
        std::uint32_t first = 0;
        std::uint32_t triangle_count = 0;
        /// One bit for each octant that has a child.
        std::uint8_t octants = 0;
        /// By octant, from `first`.
        std::array<std::uint8_t, octant_count> offsets{};
    };

    std::vector<Cell> cells_;
    std::vector<std::uint32_t> triangles_;
};

} // namespace atrium::octree
