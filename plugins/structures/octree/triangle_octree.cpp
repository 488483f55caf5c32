// An octree over one mesh part's triangles.
//
// It is built from the top down, and a cell is split at its middle for as long as that saves a ray
// work. A triangle is referenced by each leaf that it touches, so by at least one, and a search may
// offer it more than once. Each cell stores the padded bounds of what is really in it. The tree
// never changes once built, so any thread may search it.

#include "triangle_octree.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include <atrium/detail/platform.hpp>
#include <atrium/toolkit/triangle_geometry.hpp>

namespace atrium::octree {

class TriangleOctree::Builder {
public:
    Builder(TriangleOctree& tree, const MeshPart& part) : tree_(tree), part_(part) {}

    void build()
    {
        TriangleList all{std::vector<std::uint32_t>(part_.triangles.size()),
                         toolkit::padded(part_.bounds)};
        std::iota(all.triangles.begin(), all.triangles.end(), 0);
        // A cube, since the cells of a flat mesh would otherwise all be slivers.
        const Box cube(all.bounds.min(), (all.bounds.min().array() + all.bounds.sizes().maxCoeff())
                                             .matrix()
                                             .cwiseMax(all.bounds.max()));
        const auto budget = static_cast<double>(all.triangles.size()) * max_references_per_triangle;
        tree_.cells_.emplace_back();
        fill(0, cube, std::move(all), budget, 0);
        tree_.cells_.shrink_to_fit();
        tree_.triangles_.shrink_to_fit();
#ifndef NDEBUG
        check_invariants();
#endif
    }

private:
    /// A cell with no more triangles than this is a leaf. Fewer would mean more cells to step
    /// through.
    static constexpr std::size_t leaf_triangles = 10;
    /// In levels. Cells are then a millionth of the mesh's size, which is near the limit of a
    /// float.
    static constexpr int max_depth = 20;
    /// The most leaves that may refer to a triangle, on average. It bounds the memory that long or
    /// piled-up triangles can take.
    static constexpr double max_references_per_triangle = 16;

    /// A cell is split only if a ray then meets under this share of the triangles that it did. The
    /// rest of the saving pays for the extra step.
    static constexpr double max_work_ratio = 0.85;

    struct TriangleList {
        std::vector<std::uint32_t> triangles;
        Box bounds;
    };

    static Box octant_of(const Box& cell, unsigned octant)
    {
        Box half = cell;
        for (int axis = 0; axis < 3; ++axis) {
            (is_high(octant, axis) ? half.min() : half.max())[axis] = cell.center()[axis];
        }
        return half;
    }

    [[nodiscard]] std::array<TriangleList, octant_count> split(const Box& cell,
                                                               const TriangleList& content) const
    {
        std::array<Box, octant_count> octants;
        for (unsigned octant = 0; octant < octant_count; ++octant) {
            octants[octant] = octant_of(cell, octant);
        }
        std::array<TriangleList, octant_count> shares;
        for (const std::uint32_t triangle : content.triangles) {
            const auto corners = part_.corners(triangle);
            const Box bounds = toolkit::bounds_of(corners);
            const Vec3 margin = toolkit::padding(bounds);
            for (unsigned octant = 0; octant < octant_count; ++octant) {
                const Box& box = octants[octant];
                if (box.intersects(bounds) &&
                    (box.contains(bounds) ||
                     toolkit::triangle_touches_box({corners[0].cast<double>(),
                                                    corners[1].cast<double>(),
                                                    corners[2].cast<double>()},
                                                   toolkit::grown(box, margin)))) {
                    shares[octant].triangles.push_back(triangle);
                    shares[octant].bounds.extend(toolkit::grown(box.intersection(bounds), margin));
                }
            }
        }
        return shares;
    }

    void fill(std::size_t index, const Box& cell, TriangleList content, double budget, int depth)
    {
        tree_.cells_[index].bounds = content.bounds;
        const std::size_t count = content.triangles.size();
        if (count > leaf_triangles && depth < max_depth) {
            auto shares = split(cell, content);
            double references = 0;
            for (const TriangleList& share : shares) {
                references += static_cast<double>(share.triangles.size());
            }
            // A line through a cell meets two of its octants, on average.
            if (references / 4 < max_work_ratio * static_cast<double>(count) &&
                references <= budget) {
                content = {};
                add_children(index, cell, shares, budget / references, depth);
                return;
            }
        }
        tree_.cells_[index].first = static_cast<std::uint32_t>(tree_.triangles_.size());
        tree_.cells_[index].triangle_count = static_cast<std::uint32_t>(count);
        tree_.triangles_.insert(tree_.triangles_.end(), content.triangles.begin(),
                                content.triangles.end());
    }

    void add_children(std::size_t index, const Box& cell,
                      std::array<TriangleList, octant_count>& shares, double budget_each, int depth)
    {
        std::size_t child = tree_.cells_.size();
        tree_.cells_[index].first = static_cast<std::uint32_t>(child);
        for (unsigned octant = 0; octant < octant_count; ++octant) {
            if (!shares[octant].triangles.empty()) {
                tree_.cells_[index].offsets[octant] =
                    static_cast<std::uint8_t>(tree_.cells_.size() - child);
                tree_.cells_[index].octants |= 1U << octant;
                tree_.cells_.emplace_back();
            }
        }
        for (unsigned octant = 0; octant < octant_count; ++octant) {
            if (const auto count = static_cast<double>(shares[octant].triangles.size());
                count > 0) {
                fill(child++, octant_of(cell, octant), std::move(shares[octant]),
                     budget_each * count, depth + 1);
            }
        }
    }

    void check_invariants() const
    {
        std::vector<bool> is_referenced(part_.triangles.size());
        for (std::size_t index = 0; index < tree_.cells_.size(); ++index) {
            const Cell& cell = tree_.cells_[index];
            if (cell.octants != 0) {
                const auto children = static_cast<std::size_t>(std::popcount(cell.octants));
                ATRIUM_ASSERT(cell.first > index && cell.first + children <= tree_.cells_.size());
                continue;
            }
            ATRIUM_ASSERT(cell.first + cell.triangle_count <= tree_.triangles_.size());
            for (std::uint32_t i = 0; i < cell.triangle_count; ++i) {
                const std::uint32_t triangle = tree_.triangles_[cell.first + i];
                ATRIUM_ASSERT(cell.bounds.intersects(toolkit::bounds_of(part_.corners(triangle))));
                is_referenced[triangle] = true;
            }
        }
        ATRIUM_ASSERT(std::ranges::count(is_referenced, false) == 0);
    }

    TriangleOctree& tree_;
    const MeshPart& part_;
};

/// One probe's way down the tree, the nearest octant first.
struct TriangleOctree::Descent {
    [[nodiscard]] Visit from(const Cell& cell) const
    {
        if (cell.octants == 0) {
            return visitor(part,
                           std::span(tree.triangles_).subspan(cell.first, cell.triangle_count));
        }
        // Reorders the bits so that bit n says whether the nth octant that the probe meets has a
        // child.
        unsigned turns = cell.octants;
        turns = (first & 1U) != 0 ? (turns & 0x55U) << 1U | (turns >> 1U & 0x55U) : turns;
        turns = (first & 2U) != 0 ? (turns & 0x33U) << 2U | (turns >> 2U & 0x33U) : turns;
        turns = (first & 4U) != 0 ? (turns & 0x0FU) << 4U | turns >> 4U : turns;
        for (; turns != 0; turns &= turns - 1) {
            const unsigned octant = static_cast<unsigned>(std::countr_zero(turns)) ^ first;
            const Cell& child = tree.cells_[cell.first + cell.offsets[octant]];
            if (test.touches(child.bounds) && from(child) == Visit::stop) {
                return Visit::stop;
            }
        }
        return Visit::more;
    }

    const TriangleOctree& tree;
    std::uint32_t part;
    Traversal::TriangleVisitor visitor;
    toolkit::ProbeTest test;
    unsigned first = first_octant(test);
};

TriangleOctree::TriangleOctree(const MeshPart& part)
{
    Builder(*this, part).build();
}

Visit TriangleOctree::visit(std::uint32_t part, const Probe& probe,
                            Traversal::TriangleVisitor visitor) const
{
    const Descent descent{*this, part, visitor, toolkit::ProbeTest(probe)};
    return descent.test.touches(cells_.front().bounds) ? descent.from(cells_.front()) : Visit::more;
}

} // namespace atrium::octree
