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
        /// The bounds of what lies in the cell, which are often much smaller than the cell.
        Box bounds;
        /// The index of a leaf's first triangle, or of the first child. Children are stored
        /// together.
        std::uint32_t first = 0;
        std::uint32_t triangle_count = 0;
        /// One bit for each octant that has a child.
        std::uint8_t octants = 0;
        /// For each octant, its child's index less `first`.
        std::array<std::uint8_t, octant_count> offsets{};
    };

    std::vector<Cell> cells_;
    std::vector<std::uint32_t> triangles_;
};

} // namespace atrium::octree
