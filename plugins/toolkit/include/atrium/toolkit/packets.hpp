/// @file
/// Packs a mesh part's triangles into TrianglePackets, for a tree to store in its leaves.
///
/// Call pair_triangles(), build the tree over the pairs, and give each leaf's pairs to
/// append_packets(). Four pairs fill one packet.

#pragma once

#include <span>
#include <vector>

#include <atrium/mesh.hpp>
#include <atrium/triangle_packet.hpp>

namespace atrium::toolkit {

/// Two triangles that share an edge, or one that has no partner.
struct TrianglePair {
    /// The exact bounds of both.
    Box bounds;
    /// Their entries in a TrianglePacket. If there is only one, it is a plain index, and the second
    /// is TrianglePacket::no_triangle.
    std::array<std::uint32_t, 2> entries;
};

/// Puts each of a part's triangles in exactly one pair. Edges are matched by position, not by
/// vertex index. It takes linear time.
[[nodiscard]] std::vector<TrianglePair> pair_triangles(const MeshPart& part);

/// How many packets it takes to hold this many pairs.
[[nodiscard]] constexpr std::size_t packet_count(std::size_t pairs)
{
    return (pairs + TrianglePacket::pairs - 1) / TrianglePacket::pairs;
}

/// Packs some pairs of `part`, in order, and adds the packets to the end of `packets`.
void append_packets(const MeshPart& part, std::span<const TrianglePair> pairs,
                    std::vector<TrianglePacket>& packets);

} // namespace atrium::toolkit
