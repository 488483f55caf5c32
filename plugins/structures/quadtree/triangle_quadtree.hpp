#pragma once

#include <vector>

#include "quadrants.hpp"

namespace atrium::quadtree {

/// The quadtree of one mesh part.
class TriangleQuadtree {
public:
    explicit TriangleQuadtree(const MeshPart& part);

    Visit visit(std::uint32_t part, const Probe& probe, Traversal::TriangleVisitor visitor) const;

    [[nodiscard]] std::size_t bytes() const
    {
        return cells_.capacity() * sizeof(Cell) + triangles_.capacity() * sizeof(std::uint32_t);
    }

private:
    struct Cell {
        /// Its extent on the plan, and its range of heights.
        Box bounds;
        Quadrants children = no_quadrants;
        /// A leaf's run of `triangles_`. The count is zero in an inner cell.
        std::uint32_t first = 0;
        std::uint32_t count = 0;
    };

    std::uint32_t add_cell(const std::vector<Box>& bounds, std::span<std::uint32_t> triangles,
                           int depth);
    Visit descend(const Cell& cell, std::uint32_t part, const toolkit::ProbeTest& test,
                  Traversal::TriangleVisitor visitor) const;
    void check_invariants(const std::vector<Box>& bounds) const;

    std::vector<Cell> cells_;
    std::vector<std::uint32_t> triangles_;
};

} // namespace atrium::quadtree
