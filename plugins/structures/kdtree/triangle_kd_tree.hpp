#pragma once

#include <vector>

#include <atrium/toolkit/bounds.hpp>

namespace atrium::kdtree {

/// In levels. It sizes the traversal stack.
inline constexpr int max_depth = 48;
/// A leaf's triangles are tested this many at a time.
inline constexpr std::uint32_t block_size = 4;

struct Node {
    static constexpr std::uint32_t leaf = 3;

    /// An axis, or `leaf`.
    [[nodiscard]] std::uint32_t axis() const { return bits & 3U; }
    /// For an inner node, its upper child; the lower is the next node. For a leaf, its first
    /// reference.
    [[nodiscard]] std::uint32_t index() const { return bits >> 2U; }

    std::uint32_t bits = leaf;
    union {
        float split;
        std::uint32_t count = 0;
    };
};

[[nodiscard]] inline std::array<Box, 2> halves(const Box& cell, int axis, float position)
{
    std::array both{cell, cell};
    both[0].max()[axis] = both[1].min()[axis] = position;
    return both;
}

struct SahTree {
    std::vector<Node> nodes;
    /// The indices of each leaf's triangles, leaf after leaf. A cell includes its sides. Each leaf
    /// is filled up to a multiple of block_size with copies, which its count leaves out.
    std::vector<std::uint32_t> references;
};

/// Builds by the surface area heuristic, in O(n log n).
[[nodiscard]] SahTree build_sah_tree(const MeshPart& part);

/// The kd-tree of one mesh part, in its own space.
class TriangleKdTree {
public:
    explicit TriangleKdTree(const MeshPart& part);

    /// Offers the candidates for a probe, front to back.
    Visit visit(std::uint32_t part, const Probe& probe, Traversal::TriangleVisitor visitor) const;

    [[nodiscard]] std::size_t bytes() const
    {
        return nodes_.capacity() * sizeof(Node) + blocks_.capacity() * sizeof(TriangleBlock);
    }

private:
    /// Four triangles in one cache line, with their bounds quantised to steps of `step_` from the
    /// mesh's lowest corner. Most candidates fail on these, which saves fetching vertices from all
    /// over memory.
    struct alignas(64) TriangleBlock {
        /// Low x, high x, low y, and so on.
        std::array<std::array<std::uint16_t, block_size>, 6> sides;
        std::array<std::uint32_t, block_size> triangles;
    };
    class BlockTest;

    Visit visit_leaf(const Node& leaf, const BlockTest& test, std::uint32_t part,
                     Traversal::TriangleVisitor visitor) const;

    /// The slower search for a probe with a Probe::wanted, which has to be shown each cell's box.
    Visit visit_cells(std::uint32_t index, const Box& cell, const toolkit::ProbeTest& test,
                      FunctionRef<Visit(const Node&)> visit_found) const;

    std::vector<Node> nodes_;
    std::vector<TriangleBlock> blocks_;
    Vec3 step_;
    Box bounds_;
    /// The largest padding of any triangle. Planes lie exactly on vertices, so it is the probe that
    /// is padded.
    Vec3 padding_ = Vec3::Zero();
};

} // namespace atrium::kdtree
