#pragma once

#include <vector>

#include <atrium/toolkit/internal/four_boxes.hpp>

namespace atrium::kdtree {

/// In levels. It sizes the traversal stack.
inline constexpr int max_depth = 48;

struct Node {
    static constexpr std::uint32_t leaf = 3;

    /// An axis, or `leaf`.
    [[nodiscard]] std::uint32_t axis() const { return bits & 3U; }
    /// For an inner node, its upper child; the lower is the next node. For a leaf, its first
    /// packet.
    [[nodiscard]] std::uint32_t index() const { return bits >> 2U; }

    std::uint32_t bits = leaf;
    union {
        float split;
        /// Of packets.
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
    /// Each leaf's triangles, leaf after leaf. A cell includes its sides.
    std::vector<TrianglePacket> packets;
    /// The largest padding of any triangle. Planes lie exactly on vertices, so it is the probe that
    /// is padded.
    Vec3 padding = Vec3::Zero();
};

/// Builds by the surface area heuristic, in O(n log n).
[[nodiscard]] SahTree build_sah_tree(const MeshPart& part);

/// The kd-tree of one mesh part, in its own space.
class TriangleKdTree {
public:
    explicit TriangleKdTree(const MeshPart& part);

    Visit visit(std::uint32_t part, const Probe& probe, Traversal::TriangleVisitor visitor) const;
    Visit visit_packets(std::uint32_t part, const Probe& probe,
                        Traversal::PacketVisitor visitor) const;
    Visit visit_nearest(std::uint32_t part, const Vec3& point, const float& radius,
                        Traversal::TriangleVisitor visitor) const;

    [[nodiscard]] std::size_t bytes() const
    {
        return tree_.nodes.capacity() * sizeof(Node) +
               tree_.packets.capacity() * sizeof(TrianglePacket);
    }

private:
    /// Visits the packets of the leaves that a probe reaches, front to back.
    template <class Visitor>
    Visit descend(const Probe& probe, toolkit::SlabTest& test, const Visitor& visit_packet) const;
    template <class Visitor>
    Visit visit_leaf(const Node& leaf, const Visitor& visit_packet) const;
    /// The slower search for a probe with a Probe::wanted, which has to be shown each cell's box.
    Visit visit_cells(std::uint32_t index, const Box& cell, const toolkit::ProbeTest& test,
                      FunctionRef<Visit(const TrianglePacket&)> visit_packet) const;

    SahTree tree_;
    Box bounds_;
};

} // namespace atrium::kdtree
