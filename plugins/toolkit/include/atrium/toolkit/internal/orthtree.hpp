#pragma once

#include <vector>

#include <atrium/toolkit/internal/four_boxes.hpp>

namespace atrium::toolkit {

/// An octree or a quadtree over one mesh part's triangles, in the mesh's own space. It is a
/// `MeshTree` for TwoLevel.
class Orthtree {
public:
    /// The axes that a cell is halved along.
    enum class Axes : bool { xz, xyz };

    Orthtree(const MeshPart& part, Axes axes);

    Visit visit(std::uint32_t part, const Probe& probe, Traversal::TriangleVisitor visitor) const;
    Visit visit_packets(std::uint32_t part, const Probe& probe,
                        Traversal::PacketVisitor visitor) const;
    Visit visit_nearest(std::uint32_t part, const Vec3& point, const float& radius,
                        Traversal::TriangleVisitor visitor) const;

    [[nodiscard]] std::size_t bytes() const
    {
        return quads_.capacity() * sizeof(Quad) + packets_.capacity() * sizeof(TrianglePacket);
    }

private:
    class Builder;

    /// How often the root can be halved. Cells are then a two-millionth of the mesh's size, which
    /// is near the limit of a float, and three coordinates still fit in 64 bits.
    static constexpr unsigned levels = 21;

    /// A leaf is a run of `packets_`, and an inner cell is a run of `quads_`.
    struct Cell {
        std::uint32_t first;
        std::uint32_t count : 31;
        std::uint32_t is_leaf : 1;
    };

    /// Up to four children of one cell, with the padded bounds of what is in each.
    struct alignas(platform::cache_line) Quad {
        FourBoxes bounds;
        std::array<Cell, 4> cells{};
    };

    template <class Test, class Visitor>
    Visit descend(Test& test, const Probe& probe, const Visitor& visit_packet) const;

    Cell root_{};
    std::vector<Quad> quads_;
    std::vector<TrianglePacket> packets_;
};

/// An Orthtree that is constructed from a mesh part alone.
template <Orthtree::Axes axes>
struct OrthtreeOver : Orthtree {
    explicit OrthtreeOver(const MeshPart& part) : Orthtree(part, axes) {}
};

} // namespace atrium::toolkit
