// A quadtree over one mesh part's triangles, in x and z of the mesh's own space.
//
// It is built from the top down, by splitting the triangles' centres at the middle of their bounds.
// Each triangle is in exactly one leaf, and a cell's bounds contain all that is below it, so cells
// may overlap. The tree never changes once built, so any thread may search it.

#include "triangle_quadtree.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include <atrium/detail/platform.hpp>

namespace atrium::quadtree {

TriangleQuadtree::TriangleQuadtree(const MeshPart& part) : triangles_(part.triangles.size())
{
    std::iota(triangles_.begin(), triangles_.end(), 0);
    std::vector<Box> bounds;
    bounds.reserve(triangles_.size());
    for (const std::uint32_t triangle : triangles_) {
        bounds.push_back(toolkit::padded(toolkit::bounds_of(part.corners(triangle))));
    }
    add_cell(bounds, triangles_, 0);
    cells_.shrink_to_fit();
#ifndef NDEBUG
    check_invariants(bounds);
#endif
}

std::uint32_t TriangleQuadtree::add_cell(const std::vector<Box>& bounds,
                                         std::span<std::uint32_t> triangles, int depth)
{
    // A leaf has at most this many triangles, unless they cannot be separated. Fewer would mean
    // more cells to step through. The limit on depth bounds the recursion.
    constexpr std::size_t leaf_triangles = 6;
    constexpr int max_depth = 40;
    Cell cell;
    Box centres;
    for (const std::uint32_t triangle : triangles) {
        cell.bounds.extend(bounds[triangle]);
        centres.extend(bounds[triangle].center());
    }
    const auto index = static_cast<std::uint32_t>(cells_.size());
    cells_.emplace_back();

    const auto divide = [&](std::span<std::uint32_t> group, int axis) {
        const auto high = std::ranges::partition(group, [&](std::uint32_t triangle) {
            return bounds[triangle].center()[axis] <= centres.center()[axis];
        });
        return std::pair(group.first(group.size() - high.size()), group.last(high.size()));
    };
    const auto [near, far] = divide(triangles, 2);
    std::array<std::span<std::uint32_t>, quadrant_count> shares;
    std::tie(shares[0], shares[1]) = divide(near, 0);
    std::tie(shares[2], shares[3]) = divide(far, 0);

    // Triangles that lie above one another cannot be separated on a plan.
    if (triangles.size() <= leaf_triangles || depth == max_depth ||
        shares[0].size() == triangles.size()) {
        cell.first = static_cast<std::uint32_t>(triangles.data() - triangles_.data());
        cell.count = static_cast<std::uint32_t>(triangles.size());
    } else {
        std::ranges::transform(shares, cell.children.begin(), [&](std::span<std::uint32_t> share) {
            return share.empty() ? none : add_cell(bounds, share, depth + 1);
        });
    }
    cells_[index] = cell;
    return index;
}

Visit TriangleQuadtree::visit(std::uint32_t part, const Probe& probe,
                              Traversal::TriangleVisitor visitor) const
{
    return descend(cells_.front(), part, toolkit::ProbeTest(probe), visitor);
}

Visit TriangleQuadtree::descend(const Cell& cell, std::uint32_t part,
                                const toolkit::ProbeTest& test,
                                Traversal::TriangleVisitor visitor) const
{
    if (!test.touches(cell.bounds)) {
        return Visit::more;
    }
    if (cell.count > 0) {
        return visitor(part, std::span(triangles_).subspan(cell.first, cell.count));
    }
    return visit_quadrants(cell.children, test, [&](std::uint32_t child) {
        return descend(cells_[child], part, test, visitor);
    });
}

void TriangleQuadtree::check_invariants(const std::vector<Box>& bounds) const
{
    std::vector<int> uses(bounds.size());
    for (const Cell& cell : cells_) {
        ATRIUM_ASSERT((cell.count > 0) == (cell.children == no_quadrants));
        for (const std::uint32_t child : cell.children) {
            ATRIUM_ASSERT(child == none || cell.bounds.contains(cells_[child].bounds));
        }
        for (const std::uint32_t triangle : std::span(triangles_).subspan(cell.first, cell.count)) {
            ATRIUM_ASSERT(cell.bounds.contains(bounds[triangle]));
            ++uses[triangle];
        }
    }
    ATRIUM_ASSERT(std::ranges::count(uses, 1) == std::ssize(uses));
}

} // namespace atrium::quadtree
